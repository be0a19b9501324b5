#include "pdu/supply.h"

#include "base/clock.h"

#define MOMENT_NS (50 * NS_PER_MS)

bool supply_has_nodes(const char *source)
{
    struct diskette_summary summary;

    return address_is_fleet(source) ||
           (diskette_exists(source) && diskette_summarize(source, &summary, &(struct error){ 0 }) &&
            address_is_fleet(summary.source));
}

bool supply_open(const char *source, const struct notes *notes, struct supply *out,
                 struct error *err)
{
    *out = (struct supply){ 0 };
    if (address_is_fleet(source))
        out->fleet = fleet_open(source, (struct fleet_start){ 0 }, notes, err);
    else
        out->diskette = diskette_open(source, err);
    out->facts = out->fleet      ? fleet_facts(out->fleet)
                 : out->diskette ? diskette_facts(out->diskette)
                                 : NULL;
    return out->facts != NULL;
}

void supply_close(struct supply *supply)
{
    fleet_close(supply->fleet);
    diskette_close(supply->diskette);
    *supply = (struct supply){ 0 };
}

bool supply_next(struct supply *supply, uint64_t until, struct entry *out)
{
    if (supply->fleet)
        return fleet_next(supply->fleet, until, out);
    supply->has_next = supply->has_next || diskette_next(supply->diskette, &supply->next);
    if (!supply->has_next || supply->next.tick > until)
        return false;
    supply->has_next = false;
    *out = supply->next;
    return true;
}

enum supply_state supply_await(struct supply *supply, struct error *err)
{
    if (supply->diskette)
        return diskette_is_whole(supply->diskette, err) ? SUPPLY_ENDED : SUPPLY_FAILED;
    return fleet_refresh(supply->fleet, clock_now_ns() + MOMENT_NS, err) ? SUPPLY_GOES_ON
                                                                         : SUPPLY_FAILED;
}
