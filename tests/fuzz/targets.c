#include "tests/fuzz/fuzz.h"

extern const struct target sal_target, dsl_target, ila_target, zip_target, packed_target,
    vcd_target, table_target, capture_target, sigrok_target, fst_target, inflate_target,
    model_target, expression_target, library_target, language_target, assembler_target,
    settings_target, request_target, frame_target, reply_target, soft_target, fleet_target,
    host_target, sump_target, sigrok_cli_target, action_target, buses_target, checkpoint_target;

const struct target *const fuzz_targets[] = {
    &sal_target,       &dsl_target,        &ila_target,        &zip_target,     &packed_target,
    &vcd_target,       &table_target,      &capture_target,    &sigrok_target,  &fst_target,
    &inflate_target,   &model_target,      &expression_target, &library_target, &language_target,
    &assembler_target, &settings_target,   &request_target,    &frame_target,   &reply_target,
    &soft_target,      &host_target,       &sump_target,       &action_target,  &checkpoint_target,
    &buses_target,     &sigrok_cli_target,
#ifdef HAVE_FLEET
    &fleet_target,
#endif
};
const size_t fuzz_target_count = COUNT_OF(fuzz_targets);
