// A context's default Rng, and those of devices that were seeded by name.
#include "rng.h"

struct device_rng {
  DLDevice device;
  dlrand_rng *rng;
  atomic_bool serves; // Callers may hold the Rng, so it is set aside and never freed early.
  device_rng *next;
};

static dlrand_status create_default(dlrand_context *context, dlrand_rng **rng,
                                    dlrand_error *error) {
  DLRAND_TRY(dlrand_rng_create(context, NULL, NULL, rng, error));
  (*rng)->is_default = true;
  return DLRAND_OK;
}

static void free_default(dlrand_rng *rng) {
  if (rng) dlrand_host_release(&rng->context->host, rng);
}

static void free_entry(const dlrand_context *context, device_rng *entry) {
  free_default(entry->rng);
  dlrand_host_release(&context->host, entry);
}

static device_rng *find_entry(device_rng *list, DLDevice device) {
  while (list && (list->device.device_type != device.device_type ||
                  list->device.device_id != device.device_id))
    list = list->next;
  return list;
}

static dlrand_status add_entry(dlrand_context *context, DLDevice device, device_rng **entry,
                               dlrand_error *error) {
  device_rng *head = atomic_load(&context->device_rngs);
  *entry = find_entry(head, device);
  if (*entry) return DLRAND_OK;
  void *memory = NULL;
  DLRAND_TRY(dlrand_host_allocate(&context->host, sizeof(device_rng), &memory, error));
  device_rng *mine = memory;
  mine->device = device;
  const dlrand_status status = create_default(context, &mine->rng, error);
  while (status == DLRAND_OK && !*entry) {
    mine->next = head;
    const bool pushed = atomic_compare_exchange_strong(&context->device_rngs, &head, mine);
    *entry = pushed ? mine : find_entry(head, device);
  }
  if (*entry != mine) free_entry(context, mine);
  return status;
}

dlrand_rng *dlrand_device_rng(dlrand_context *context, DLDevice device) {
  device_rng *entry = find_entry(atomic_load(&context->device_rngs), dlrand_usual_device(device));
  return entry && atomic_load(&entry->serves) ? entry->rng : NULL;
}

static dlrand_status check_target(const dlrand_context *context, const DLDevice *device,
                                  dlrand_error *error) {
  if (!context) return DLRAND_INVALID(error, "context is NULL");
  if (!device || ((int)device->device_type > 0 && device->device_id >= 0)) return DLRAND_OK;
  return DLRAND_INVALID(error, "device is %s; it needs a DLPack device type, and an id from 0",
                        dlrand_device_text(*device).text);
}

dlrand_status dlrand_default_rng(dlrand_context *context, const DLDevice *device, dlrand_rng **rng,
                                 dlrand_error *error) {
  DLRAND_TRY(check_target(context, device, error));
  if (!rng) return DLRAND_INVALID(error, "rng is NULL; it is where the result goes");
  dlrand_rng *found = device ? dlrand_device_rng(context, *device) : NULL;
  if (!found) found = atomic_load(&context->default_rng);
  if (!found) {
    dlrand_rng *mine = NULL;
    DLRAND_TRY(create_default(context, &mine, error));
    if (atomic_compare_exchange_strong(&context->default_rng, &found, mine))
      found = mine;
    else
      free_default(mine); // Another thread was first.
  }
  *rng = found;
  return DLRAND_OK;
}

dlrand_status dlrand_manual_seed(dlrand_context *context, const DLDevice *device, uint64_t seed,
                                 dlrand_error *error) {
  DLRAND_TRY(check_target(context, device, error));
  device_rng *entry = NULL;
  if (device) {
    DLRAND_TRY(add_entry(context, dlrand_usual_device(*device), &entry, error));
    DLRAND_TRY(dlrand_rng_seed(entry->rng, seed, error));
    atomic_store(&entry->serves, true);
    return DLRAND_OK;
  }
  dlrand_rng *shared = NULL;
  DLRAND_TRY(dlrand_default_rng(context, NULL, &shared, error));
  DLRAND_TRY(dlrand_rng_seed(shared, seed, error));
  for (entry = atomic_load(&context->device_rngs); entry; entry = entry->next)
    atomic_store(&entry->serves, false);
  return DLRAND_OK;
}

void dlrand_free_default_rngs(dlrand_context *context) {
  free_default(context->default_rng);
  for (device_rng *entry = context->device_rngs, *next = NULL; entry; entry = next) {
    next = entry->next;
    free_entry(context, entry);
  }
}
