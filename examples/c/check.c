// Checks two calls.

#include <stdio.h>
#include <string.h>
#include <toolvet.h>

#define TEXT(string) (string), strlen(string)

static const char *const CATALOG =
    "[{\"name\": \"get_weather\", \"inputSchema\": {\"type\": \"object\","
    "  \"properties\": {\"city\": {\"type\": \"string\"}}, \"required\": [\"city\"]}}]";

static void dispatch(const toolvet_registry *registry, const char *name, const char *arguments) {
  const toolvet_tool *tool;
  toolvet_error *error;
  if (toolvet_registry_check(registry, TEXT(name), TEXT(arguments), &tool, &error) == TOOLVET_OK) {
    printf("run %s\n", toolvet_tool_name(tool, NULL));
  } else {
    printf("%s: %s\n", toolvet_error_code(error, NULL), toolvet_error_text(error, NULL));
    toolvet_error_free(error);
  }
}

int main(void) {
  toolvet_registry *registry;
  toolvet_error *error;
  if (toolvet_registry_new(TEXT(CATALOG), NULL, 0, &registry, &error) != TOOLVET_OK) {
    fprintf(stderr, "%s\n", toolvet_error_text(error, NULL));
    toolvet_error_free(error);
    return 1;
  }
  const char *warning = toolvet_registry_load_warning(registry, NULL);
  if (warning) fprintf(stderr, "%s\n", warning);

  dispatch(registry, "get_weather", "{\"city\": \"Oslo\"}");
  dispatch(registry, "get_wether", "{\"city\": \"Oslo\"}");
  toolvet_registry_free(registry);
  return 0;
}
