// Ignores two verdicts. The check compiles this file, and expects a warning for each.

#include <toolvet.h>

void ignore_verdicts(const toolvet_registry *registry) {
  toolvet_registry_check(registry, "clock", 5, NULL, 0, NULL, NULL);
  toolvet_registry_contains(registry, "clock", 5);
}
