// A context's default Rng, and the streams of devices that were seeded by name.
#include "rng.h"

static dlrand_status create_default(dlrand_context *context, dlrand_rng **rng,
                                    dlrand_error *error) {
  DLRAND_TRY(dlrand_rng_create(context, NULL, NULL, rng, error));
  (*rng)->is_default = true;
  return DLRAND_OK;
}

static device_rng *find_entry(device_rng *list, DLDevice device) {
  while (list && dlrand_device_rank(list->device) != dlrand_device_rank(device)) list = list->next;
  return list;
}

dlrand_status dlrand_add_device_rng(dlrand_rng *rng, DLDevice device, device_rng **entry,
                                    dlrand_error *error) {
  device_rng *head = atomic_load(&rng->devices);
  *entry = find_entry(head, device);
  if (*entry) return DLRAND_OK;
  void *memory = NULL;
  DLRAND_TRY(dlrand_host_allocate(&rng->context->host, sizeof(device_rng), &memory, error));
  device_rng *mine = memory;
  mine->device = device;
  const dlrand_status status = create_default(rng->context, &mine->rng, error);
  while (status == DLRAND_OK && !*entry) {
    mine->next = head;
    const bool pushed = atomic_compare_exchange_strong(&rng->devices, &head, mine);
    *entry = pushed ? mine : find_entry(head, device);
  }
  if (*entry == mine) return status;
  dlrand_destroy_rng(mine->rng);
  dlrand_host_release(&rng->context->host, mine);
  return status;
}

dlrand_rng *dlrand_serving_rng(dlrand_rng *rng, DLDevice device) {
  device_rng *list = atomic_load(&rng->devices);
  device_rng *entry = list ? find_entry(list, dlrand_default_device(device)) : NULL;
  return entry && atomic_load(&entry->serves) ? entry->rng : rng;
}

const device_rng *dlrand_next_device_rng(const dlrand_rng *rng, const device_rng *previous) {
  const uint64_t floor = previous ? dlrand_device_rank(previous->device) : 0;
  const device_rng *least = NULL;
  for (const device_rng *entry = atomic_load(&rng->devices); entry; entry = entry->next) {
    const uint64_t rank = dlrand_device_rank(entry->device);
    if (atomic_load(&entry->serves) && rank > floor &&
        (!least || rank < dlrand_device_rank(least->device)))
      least = entry;
  }
  return least;
}

dlrand_status dlrand_check_device(DLDevice device, dlrand_error *error) {
  if ((int)device.device_type > 0 && device.device_id >= 0) return DLRAND_OK;
  return DLRAND_INVALID(error, "device is %s; it needs a DLPack device type, and an id from 0",
                        dlrand_device_text(device).text);
}

dlrand_status dlrand_default_rng(dlrand_context *context, const DLDevice *device, dlrand_rng **rng,
                                 dlrand_error *error) {
  if (!context) return DLRAND_INVALID(error, "context is NULL");
  if (device) DLRAND_TRY(dlrand_check_device(*device, error));
  if (!rng) return DLRAND_INVALID(error, "rng is NULL; it is where the result goes");
  dlrand_rng *found = atomic_load(&context->default_rng);
  if (!found) {
    dlrand_rng *mine = NULL;
    DLRAND_TRY(create_default(context, &mine, error));
    if (atomic_compare_exchange_strong(&context->default_rng, &found, mine))
      found = mine;
    else
      dlrand_destroy_rng(mine); // Another thread was first.
  }
  *rng = device ? dlrand_serving_rng(found, *device) : found;
  return DLRAND_OK;
}

dlrand_status dlrand_manual_seed(dlrand_context *context, const DLDevice *device, uint64_t seed,
                                 dlrand_error *error) {
  dlrand_rng *shared = NULL;
  DLRAND_TRY(dlrand_default_rng(context, NULL, &shared, error));
  if (!device) return dlrand_rng_seed(shared, seed, error);
  DLRAND_TRY(dlrand_check_device(*device, error));
  device_rng *entry = NULL;
  DLRAND_TRY(dlrand_add_device_rng(shared, dlrand_default_device(*device), &entry, error));
  DLRAND_TRY(dlrand_rng_seed(entry->rng, seed, error));
  atomic_store(&entry->serves, true);
  return DLRAND_OK;
}
