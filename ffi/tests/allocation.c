// Accepting a call allocates nothing. The linker's --wrap sends the library's allocations here.

#include "check.h"

static size_t allocations;

#define COUNTED(type, name, parameters, arguments) \
  type __real_##name parameters;                   \
  type __wrap_##name parameters { return allocations++, __real_##name arguments; }

COUNTED(void *, malloc, (size_t size), (size))
COUNTED(void *, calloc, (size_t count, size_t size), (count, size))
COUNTED(void *, realloc, (void *block, size_t size), (block, size))
COUNTED(int, posix_memalign, (void **block, size_t align, size_t size), (block, align, size))

static const char *const CATALOG = JSON([{
  "name": "book",
  "inputSchema": {
    "type": "object",
    "required": ["room"],
    "properties": {
      "room": {"type": "string", "maxLength": 40},
      "guests": {"type": "integer", "minimum": 1},
      "price": {"anyOf": [{"type": "number"}, {"type": "null"}]},
      "board": {"enum": ["half", "full"]},
      "stays": {"type": "array", "items": {"$ref": "#/$defs/stay"}}
    },
    "$defs": {"stay": {"type": "object", "properties": {"paid": {"type": "boolean"}}}}
  },
  "outputSchema": {"type": "array", "items": {"type": "string"}}
}]);

static const char *const CALLS[] = {
    JSON({"room": "12"}),
    JSON({"room": "Zoë’s \"room\"\n", "guests": 2, "price": 99.5, "board": "half"}),
    JSON({"stays": [{"paid": true}, {}], "price": null, "room": ""}),
};

int main(void) {
  toolvet_registry *registries[2] = {load(CATALOG, "{}")};
  CHECK(!toolvet_registry_view(registries[0], TEXT(JSON({"allow": ["b*"]})), &registries[1], NULL));
  CHECK(allocations > 0);

  for (size_t i = 0; i < COUNT(registries); i++) {
    const toolvet_registry *registry = registries[i];
    const toolvet_tool *tool;
    toolvet_error *error;
    allocations = 0;
    for (size_t call = 0; call < COUNT(CALLS); call++) {
      CHECK(!toolvet_registry_check(registry, TEXT("book"), TEXT(CALLS[call]), &tool, &error));
      CHECK(equal(toolvet_tool_name(tool, NULL), "book") && toolvet_tool_rank(tool) == 0);
    }
    CHECK(!toolvet_registry_resolve(registry, TEXT("book"), &tool, &error));
    CHECK(!toolvet_registry_check_result_json(registry, TEXT("book"), TEXT("[\"a\"]"), NULL, NULL));
    CHECK(!toolvet_registry_contains(registry, TEXT("boko")));
    CHECK(allocations == 0);
    toolvet_registry_free(registries[i]);
  }
  return 0;
}
