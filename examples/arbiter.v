// Three masters share a bus, and an arbiter takes turns among them. See gate.mp.
// With -DUNFAIR it prefers the lower numbers, which is the regression that the gate must catch.
`timescale 1ns / 1ns

module arbiter (input clk, input [2:0] req, output reg [2:0] grant = 0);
    integer last = 0, step, next;

    always @(posedge clk)
        if (!(grant & req)) begin
            grant <= 0;
            for (step = 3; step > 0; step = step - 1) begin
`ifdef UNFAIR
                next = step - 1;
`else
                next = (last + step) % 3;
`endif
                if (req[next]) begin
                    grant <= 1 << next;
                    last <= next;
                end
            end
        end
endmodule

// Keeps the bus for four cycles, and asks again after a random pause.
module master #(parameter SEED = 1) (input clk, input grant, output reg req = 0);
    integer seed = SEED;
    reg [1:0] used = 0;

    always @(posedge clk) begin
        used <= grant && req ? used + 1 : 0;
        req <= req ? used != 3 : ($random(seed) & 3) == 0;
    end
endmodule

module bench;
    reg clk = 0;
    wire [2:0] req, grant;

    arbiter arbiter (clk, req, grant);
    master #(1) m0 (clk, grant[0], req[0]);
    master #(2) m1 (clk, grant[1], req[1]);
    master #(3) m2 (clk, grant[2], req[2]);

    always #5 clk = !clk;

    initial begin
        $dumpfile("arbiter.vcd");
        $dumpvars(1, bench);
        #200000 $finish;
    end
endmodule
