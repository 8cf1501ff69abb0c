#include "run/vulkan/addresses.h"

#include <string.h>

#include "run/vulkan/memory.h"

/* The finals are the base, which is 0 until there is one, and then each region. */
enum { BASE_SIZE = sizeof(uint64_t) };

static bool has_physical_pointers(const Module *module) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    if (opcode_at(module, handle) == SpvOpTypePointer &&
        operand_at(module, handle, 0) == SpvStorageClassPhysicalStorageBuffer) {
      return true;
    }
  }
  return false;
}

static uint32_t regions_size(const Addresses *addresses) {
  return addresses->survey.regions.all.count * REGION_SIZE;
}

bool addresses_init(Addresses *addresses, const Launch *launch, Outcome *outcome) {
  /* Any base will do to keep from a device what would follow a wild pointer at every base. */
  const uint64_t trial_base = (uint64_t)0x1B2C3D4E5 * REGION_SIZE;
  *addresses = (Addresses){0};
  return !has_physical_pointers(launch->module) ||
         (survey_init(&addresses->survey, launch, outcome) &&
          (!regions_size(addresses) ||
           is_same_when_placed(&addresses->survey, trial_base, outcome)));
}

void addresses_free(Addresses *addresses) { survey_free(&addresses->survey); }

size_t address_finals_size(const Addresses *addresses) {
  return regions_size(addresses) ? BASE_SIZE + (size_t)regions_size(addresses) : 0;
}

static Placement placement_in(const Addresses *addresses, const uint8_t *finals) {
  const uint64_t base = regions_size(addresses) ? read_scalar(finals, BASE_SIZE) : 0;
  return (Placement){&addresses->survey.regions, base - base % REGION_SIZE};
}

bool place_regions(const Driver *driver, Addresses *addresses, Launch *launch, uint8_t *finals) {
  if (!regions_size(addresses)) return true;
  set_activity(driver, "creating the resources");
  /* A loader for Vulkan 1.1 does not export this. */
  const PFN_vkGetBufferDeviceAddress get_address =
      (PFN_vkGetBufferDeviceAddress)driver->vkGetInstanceProcAddr(driver->instance,
                                                                  "vkGetBufferDeviceAddress");
  if (!get_address) return LACKS(driver, "physical pointers, which the loader lacks");
  VkDescriptorBufferInfo buffer;
  if (!create_buffer(driver, regions_size(addresses) + REGION_SIZE,
                     VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                     &buffer, &addresses->contents)) {
    return false;
  }
  const VkBufferDeviceAddressInfo wanted = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                            .buffer = buffer.buffer};
  const uint64_t start = get_address(driver->device, &wanted);
  const uint64_t padding = -start % REGION_SIZE;
  addresses->contents += padding;
  write_scalar(finals, BASE_SIZE, start + padding);
  const Placement placement = placement_in(addresses, finals);
  uint8_t *contents = addresses->contents;
  FOR_EACH (const Resource, region, placement.regions->all) {
    if (region->bytes.count) memcpy(contents, region->bytes.items, region->bytes.count);
    place_addresses(placement, contents, region->bytes.count);
    contents += REGION_SIZE;
  }
  place_addresses_in(placement, launch);
  return true;
}

void read_back_regions(const Addresses *addresses, uint8_t *finals) {
  if (addresses->contents) memcpy(finals + BASE_SIZE, addresses->contents, regions_size(addresses));
}

void collect_restored_outputs(const Addresses *addresses, const uint8_t *finals,
                              const Resource *resource, const uint8_t *final, Outcome *outcome) {
  const uint32_t size = resource->bytes.count;
  uint8_t *restored = NULL;
  if (regions_size(addresses) && size && resource->kind != RESOURCE_STORAGE_IMAGE) {
    restored = memcpy(allocate(size, 1), final, size);
    restore_addresses(placement_in(addresses, finals), restored, size);
  }
  collect_outputs(resource, restored ? restored : final, NULL, outcome);
  free(restored);
}

void collect_region_outputs(const Addresses *addresses, const uint8_t *finals, Outcome *outcome) {
  size_t offset = BASE_SIZE;
  FOR_EACH (const Resource, region, addresses->survey.regions.all) {
    collect_restored_outputs(addresses, finals, region, finals + offset, outcome);
    offset += REGION_SIZE;
  }
}

void excuse_addresses(const Addresses *addresses, const uint8_t *finals, Outcome *outcome) {
  const uint64_t base = placement_in(addresses, finals).base;
  Outcome excuse = {.device = outcome->device};
  if (!base || is_same_when_placed(&addresses->survey, base, &excuse)) return;
  outcome_free(outcome);
  *outcome = excuse;
}
