// Offers a model only some tools, and vets three of its calls: one is correct, one is repaired, and
// one is to a tool that it was not offered.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <toolvet.h>

// toolvet takes text as a pointer and a length.
#define TEXT(string) (string), strlen(string)

static void exit_if_failed(toolvet_status status, toolvet_error *const *error) {
  if (status == TOOLVET_OK) return;
  fprintf(stderr, "%s\n", toolvet_error_text(*error, NULL));
  exit(1);
}

static void dispatch(const toolvet_registry *view, const char *tool_use) {
  toolvet_call *call;
  toolvet_error *error;
  toolvet_status status = toolvet_registry_vet(view, TEXT("anthropic"), TEXT(tool_use),
                                               TEXT("[\"key\", \"type\"]"), &call, &error);
  if (status == TOOLVET_OK) {
    const char *name = toolvet_tool_name(toolvet_call_tool(call), NULL);
    printf("run %s %s\n", name, toolvet_call_arguments(call, NULL));
    printf("  repairs: %s\n", toolvet_call_changes(call, NULL));
    toolvet_call_free(call);
    return;
  }
  // There is no reply if the text was no tool call at all, which is this program's fault.
  const char *reply = toolvet_error_reply(error, NULL);
  if (!reply) exit_if_failed(status, &error);
  printf("send %s\n", reply);
  toolvet_error_free(error);
}

int main(void) {
  toolvet_registry *registry, *view;
  toolvet_text *tools;
  toolvet_error *error;

  const char *path = "examples/tools.json";
  exit_if_failed(toolvet_registry_from_file(TEXT(path), NULL, 0, &registry, &error), &error);
  const char *warning = toolvet_registry_load_warning(registry, NULL);
  if (warning) fprintf(stderr, "%s\n", warning);

  const char *filter = "{\"deny\": [\"send_*\"], \"provider\": \"anthropic\"}";
  exit_if_failed(toolvet_registry_view(registry, TEXT(filter), &view, &error), &error);
  toolvet_registry_free(registry);  // A view may outlive its registry.

  exit_if_failed(toolvet_registry_list_tools(view, TEXT("anthropic"), &tools, &error), &error);
  printf("list %s\n", toolvet_text_data(tools, NULL));
  toolvet_text_free(tools);

  dispatch(view, "{\"type\": \"tool_use\", \"id\": \"a\", \"name\": \"get_weather\","
                 " \"input\": {\"city\": \"Oslo\"}}");
  dispatch(view, "{\"type\": \"tool_use\", \"id\": \"b\", \"name\": \"get_weather\","
                 " \"input\": {\"city\": \"Oslo\", \"maxDays\": \"3\"}}");
  dispatch(view, "{\"type\": \"tool_use\", \"id\": \"c\", \"name\": \"send_message\","
                 " \"input\": {\"text\": \"Hello\"}}");
  toolvet_registry_free(view);
  return 0;
}
