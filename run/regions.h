/* The memory that physical pointers reach, and its addresses on a device.
 *
 * The interpreter makes regions at derived addresses. A device has them one after another from a
 * base of its choosing. Whatever its type, a value is taken for an address if it lies in a region.
 */
#ifndef SPVMORPH_RUN_REGIONS_H
#define SPVMORPH_RUN_REGIONS_H

#include "run/launch.h"

/* Zeroed, there are none. One that is only pointed at has no bytes. */
typedef struct {
  ARRAY(Resource) all;
  Map index_of_address;
} Regions;

/* Adds the region, or the scalars of it that are new. */
void regions_add(Regions *regions, const Resource *region);
void regions_free(Regions *regions);

typedef struct {
  const Regions *regions;
  uint64_t base; /* A multiple of REGION_SIZE, so that an address keeps its alignment. */
} Placement;

/* Null if the device's address is in none. */
const Resource *region_placed_at(Placement placement, uint64_t address);

/* These turn the derived addresses in memory into the device's, and back. */
void place_addresses(Placement placement, uint8_t *bytes, uint32_t size);
void restore_addresses(Placement placement, uint8_t *bytes, uint32_t size);
/* In each buffer, and in the push constants. */
void place_addresses_in(Placement placement, Launch *launch);

#endif
