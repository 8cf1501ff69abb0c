/* Gives a driver the regions that physical pointers reach, in one buffer. */
#ifndef SPVMORPH_RUN_VULKAN_ADDRESSES_H
#define SPVMORPH_RUN_VULKAN_ADDRESSES_H

#include "run/reference/survey.h"
#include "run/vulkan/driver.h"

/* Zeroed, there are no regions, and the functions below do nothing. */
typedef struct {
  Survey survey;
  uint8_t *contents; /* In the driver's process. */
} Addresses;

/* Needs no device. On failure the outcome says what is unsupported, and they need freeing all the
 * same. */
bool addresses_init(Addresses *addresses, const Launch *launch, Outcome *outcome);
void addresses_free(Addresses *addresses);
/* Of `finals` below: what the driver's process hands back about the regions. */
size_t address_finals_size(const Addresses *addresses);

/* In the driver's process, before the launch's resources are made and after it has run. The first
 * puts the device's addresses into them. */
bool place_regions(const Driver *driver, Addresses *addresses, Launch *launch, uint8_t *finals);
void read_back_regions(const Addresses *addresses, uint8_t *finals);

/* Like collect_outputs for a buffer or an image, but with the derived addresses in its outputs. */
void collect_restored_outputs(const Addresses *addresses, const uint8_t *finals,
                              const Resource *resource, const uint8_t *final, Outcome *outcome);
void collect_region_outputs(const Addresses *addresses, const uint8_t *finals, Outcome *outcome);
/* However the job ended: makes the outcome unsupported if the addresses that the device chose
 * change what the shader does. */
void excuse_addresses(const Addresses *addresses, const uint8_t *finals, Outcome *outcome);

#endif
