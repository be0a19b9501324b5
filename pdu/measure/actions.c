#include "pdu/measure/actions.h"

#include "pdu/client/steering.h"
#include "pdu/fleet/actions/group.h"
#include "pdu/measure/nodes.h"

bool actions_set_level(struct origin *origin, const char *probes, const char *level,
                       struct error *err)
{
    unsigned number = 0;

    if (!steering_parse_level(level, &number, err))
        return false;
    return origin->feed ? steering_set_level(origin->feed, probes, number, err)
                        : group_set_level(nodes_fleet(origin), probes, level, err);
}
