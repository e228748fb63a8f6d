// The timed loop, as a C host would write it.

#include <toolvet.h>

struct call {
  const char *name;
  size_t name_len;
  const char *arguments;
  size_t arguments_len;
};

static toolvet_registry *registry;

bool load(const char *catalog, size_t len) {
  toolvet_registry_free(registry);
  return toolvet_registry_new(catalog, len, NULL, 0, &registry, NULL) == TOOLVET_OK;
}

size_t count_accepted(const struct call *calls, size_t count) {
  size_t accepted = 0;
  for (const struct call *call = calls; call < calls + count; call++) {
    const toolvet_tool *tool;
    toolvet_error *error;
    if (toolvet_registry_check(registry, call->name, call->name_len, call->arguments,
                               call->arguments_len, &tool, &error) == TOOLVET_OK)
      accepted++;
    else
      toolvet_error_free(error);
  }
  return accepted;
}
