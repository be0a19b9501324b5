// A memory with four banks answers reads out of order, so each read carries a number.
// Bank 3 stops for a refresh now and then, which the slowest reads give away:
//
//   iverilog -o reorder reorder.v && ./reorder
//   pdu spectrum reorder.vcd bench.ask --to bench.answer --id bench.ask_id --to-id bench.answer_id \
//       --clock bench.clk --worst 5 --show bench.address
`timescale 1ns / 1ns

module memory (input clk, input ask, input [2:0] ask_id, input [15:0] address,
               output reg answer = 0, output reg [2:0] answer_id = 0);
    reg [7:0] waiting = 0;
    reg [1:0] bank [0:7];
    integer work [0:7];
    integer cycle = 0, seed = 1, id, ready;

    wire refreshing = cycle % 4000 >= 3950;

    always @(posedge clk) begin
        cycle <= cycle + 1;
        ready = -1;
        for (id = 0; id < 8; id = id + 1)
            if (waiting[id] && !(refreshing && bank[id] == 3)) begin
                if (work[id] > 0) work[id] <= work[id] - 1;
                else ready = id;
            end
        answer <= ready >= 0;
        if (ready >= 0) begin
            answer_id <= ready;
            waiting[ready] <= 0;
        end
        if (ask) begin
            waiting[ask_id] <= 1;
            bank[ask_id] <= address[15:14];
            work[ask_id] <= 2 + 3 * address[15:14] + ($random(seed) & 7);
        end
    end
endmodule

module bench;
    reg clk = 0, ask = 0;
    reg [2:0] ask_id = 0, next_id = 0;
    reg [15:0] address = 0;
    reg [7:0] in_use = 0;
    wire answer;
    wire [2:0] answer_id;
    integer seed = 2;

    memory memory (clk, ask, ask_id, address, answer, answer_id);

    always #5 clk = !clk;

    always @(posedge clk) begin
        ask <= 0;
        if (answer) in_use[answer_id] <= 0;
        if (!in_use[next_id] && ($random(seed) & 3) == 0) begin
            ask <= 1;
            ask_id <= next_id;
            address <= $random(seed) & 16'hfffc;
            in_use[next_id] <= 1;
            next_id <= next_id + 1;
        end
    end

    initial begin
        $dumpfile("reorder.vcd");
        $dumpvars(0, clk, ask, ask_id, address, answer, answer_id);
        #100000 $finish;
    end
endmodule
