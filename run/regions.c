#include "run/regions.h"

/* An address may be kept as two words, which are aligned only as such. */
enum { ADDRESS_SIZE = 8, ADDRESS_ALIGNMENT = 4 };

void regions_add(Regions *regions, const Resource *region) {
  uint32_t index = regions->all.count;
  if (!map_find(&regions->index_of_address, region->address, &index)) {
    index = regions->all.count;
    map_put(&regions->index_of_address, region->address, index);
    ARRAY_PUSH(regions->all, (Resource){RESOURCE_ADDRESSED, .address = region->address});
  }
  merge_scalars(&regions->all.items[index], region);
}

void regions_free(Regions *regions) {
  FOR_EACH (Resource, region, regions->all) {
    ARRAY_FREE(region->bytes);
    ARRAY_FREE(region->tags);
  }
  ARRAY_FREE(regions->all);
  map_free(&regions->index_of_address);
}

const Resource *region_placed_at(Placement placement, uint64_t address) {
  const uint64_t index = (address - placement.base) / REGION_SIZE;
  return index < placement.regions->all.count ? &placement.regions->all.items[index] : NULL;
}

/* These two take the start of a region, and give 0 if it is none. */

static uint64_t placed_start(Placement placement, uint64_t start) {
  uint32_t index = 0;
  return start && map_find(&placement.regions->index_of_address, start, &index)
             ? placement.base + (uint64_t)index * REGION_SIZE
             : 0;
}

static uint64_t derived_start(Placement placement, uint64_t start) {
  const Resource *region = region_placed_at(placement, start);
  return region ? region->address : 0;
}

static void move_addresses(Placement placement, uint64_t (*move)(Placement, uint64_t),
                           uint8_t *bytes, uint32_t size) {
  for (uint32_t at = 0; at + ADDRESS_SIZE <= size; at += ADDRESS_ALIGNMENT) {
    const uint64_t address = read_scalar(bytes + at, ADDRESS_SIZE);
    const uint64_t start = move(placement, address - address % REGION_SIZE);
    if (!start) continue;
    write_scalar(bytes + at, ADDRESS_SIZE, start + address % REGION_SIZE);
    at += ADDRESS_SIZE - ADDRESS_ALIGNMENT;
  }
}

void place_addresses(Placement placement, uint8_t *bytes, uint32_t size) {
  move_addresses(placement, placed_start, bytes, size);
}

void restore_addresses(Placement placement, uint8_t *bytes, uint32_t size) {
  move_addresses(placement, derived_start, bytes, size);
}

void place_addresses_in(Placement placement, Launch *launch) {
  FOR_EACH (Resource, resource, launch->resources) {
    if (resource->kind > RESOURCE_PUSH_CONSTANTS) continue;
    place_addresses(placement, resource->bytes.items, resource->bytes.count);
  }
}
