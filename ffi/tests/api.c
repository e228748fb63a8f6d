// Tests the rules at the top of toolvet.h. The conformance cases test the answers themselves.

#include "check.h"

static const char *const CATALOG = JSON([
  {"name": "clock"},
  {"name": "sleep", "inputSchema": {"properties": {"seconds": {"type": "number"}}}}
]);

static const char *const RESPONSE = JSON({"role": "assistant", "stop_reason": "tool_use", "content": [
  {"type": "tool_use", "id": "a", "name": "sleep", "input": {"seconds": 2}},
  {"type": "tool_use", "id": "b", "name": "Clock", "input": {}}
]});

// These outputs are set to rubbish before each use, because a caller need not initialise them.
static toolvet_error *error;
static size_t len;
#define ERROR (error = (toolvet_error *)1, &error)
#define LEN (len = 99, &len)

static bool misuse(toolvet_status status, const char *parameter) {
  bool names_it = strstr(toolvet_error_message(error, NULL), parameter);
  toolvet_error_free(error);
  return status == TOOLVET_INVALID_OPTION && names_it;
}

static void version_is_the_headers(void) {
  char parts[32];
  sprintf(parts, "%d.%d.%d", TOOLVET_VERSION_NUMBER / 1000000, TOOLVET_VERSION_NUMBER / 1000 % 1000,
          TOOLVET_VERSION_PATCH);
  CHECK(equal(toolvet_version(), TOOLVET_VERSION));
  CHECK(strncmp(TOOLVET_VERSION, parts, strlen(parts)) == 0);
}

static void both_outputs_are_always_set(const toolvet_registry *registry) {
  const toolvet_tool *tool = NULL;
  CHECK(toolvet_registry_check(registry, TEXT("clock"), NONE, &tool, ERROR) == TOOLVET_OK);
  CHECK(!error && equal(toolvet_tool_name(tool, LEN), "clock") && len == 5);
  CHECK(toolvet_registry_check(registry, TEXT("clok"), NONE, &tool, ERROR) == TOOLVET_UNKNOWN_TOOL);
  CHECK(!tool && equal(toolvet_error_suggestion(error, 0, NULL), "clock"));
  CHECK(!toolvet_error_suggestion(error, SIZE_MAX, LEN) && len == 0);
  CHECK(!toolvet_error_issue(error, 0) && !toolvet_error_reply(error, NULL));
  toolvet_error_free(error);
}

static void text_ends_at_its_length(const toolvet_registry *registry) {
  CHECK(toolvet_registry_check(registry, "clockwork", 5, "{}junk", 2, NULL, NULL) == TOOLVET_OK);
  CHECK(toolvet_registry_resolve(registry, "clock", 6, NULL, ERROR) == TOOLVET_UNKNOWN_TOOL);
  CHECK(memcmp(toolvet_error_tool(error, LEN), "clock\0", 7) == 0 && len == 6);
  toolvet_error_free(error);
}

// The library must free a result that has no out pointer. valgrind reports a leak if it does not.
static void out_pointers_may_be_null(const toolvet_registry *registry) {
  CHECK(toolvet_registry_new(TEXT(CATALOG), NONE, NULL, NULL) == TOOLVET_OK);
  CHECK(toolvet_registry_new(TEXT("["), NONE, NULL, NULL) == TOOLVET_INVALID_CATALOG);
  CHECK(toolvet_registry_view(registry, TEXT("{}"), NULL, NULL) == TOOLVET_OK);
  CHECK(toolvet_registry_repair(registry, TEXT("Clock"), NONE, NONE, NULL, NULL) == TOOLVET_OK);
  CHECK(toolvet_registry_list_tools(registry, NONE, NULL, NULL) == TOOLVET_OK);
  CHECK(!toolvet_registry_vet_all(registry, TEXT("anthropic"), TEXT(RESPONSE), NONE, NULL, NULL));
  CHECK(toolvet_registry_parse(registry, TEXT("sleep"), TEXT("{"), NULL, NULL) ==
        TOOLVET_INVALID_ARGUMENTS);
}

static void null_handles_are_errors(const toolvet_registry *registry) {
  CHECK(misuse(toolvet_registry_resolve(NULL, NONE, NULL, ERROR), "registry"));
  CHECK(misuse(toolvet_registry_check(NULL, NONE, NONE, NULL, ERROR), "registry"));
  CHECK(misuse(toolvet_registry_check_result_json(NULL, NONE, NONE, NULL, ERROR), "registry"));
  CHECK(misuse(toolvet_registry_parse(NULL, NONE, NONE, NULL, ERROR), "registry"));
  CHECK(misuse(toolvet_registry_repair(NULL, NONE, NONE, NONE, NULL, ERROR), "registry"));
  CHECK(misuse(toolvet_registry_vet(NULL, NONE, NONE, NONE, NULL, ERROR), "registry"));
  CHECK(misuse(toolvet_registry_vet_all(NULL, NONE, NONE, NONE, NULL, ERROR), "registry"));
  CHECK(misuse(toolvet_registry_view(NULL, NONE, NULL, ERROR), "registry"));
  CHECK(misuse(toolvet_registry_updated(NULL, NONE, NULL, ERROR), "registry"));
  CHECK(misuse(toolvet_registry_list_tools(NULL, NONE, NULL, ERROR), "registry"));
  CHECK(misuse(toolvet_registry_diagnostics(NULL, NULL, ERROR), "registry"));
  CHECK(misuse(toolvet_registry_lint(NULL, NULL, ERROR), "registry"));
  CHECK(misuse(toolvet_registry_diff(registry, NULL, NULL, ERROR), "newer"));
  CHECK(misuse(toolvet_tool_definition(NULL, NONE, NULL, ERROR), "tool"));
  CHECK(misuse(toolvet_error_render(NULL, TEXT("mcp"), NONE, NULL, ERROR), "refusal"));
}

static void null_handles_hold_nothing(void) {
#define NO_TEXT(accessor) CHECK(!toolvet_##accessor(NULL, LEN) && len == 0)
  NO_TEXT(registry_profile), NO_TEXT(registry_fingerprint), NO_TEXT(registry_load_warning);
  NO_TEXT(tool_name), NO_TEXT(tool_listed_name), NO_TEXT(tool_server), NO_TEXT(tool_local_name);
  NO_TEXT(tool_description), NO_TEXT(tool_input_schema), NO_TEXT(tool_output_schema);
  NO_TEXT(tool_fingerprint), NO_TEXT(call_arguments), NO_TEXT(call_changes), NO_TEXT(text_data);
  NO_TEXT(error_json), NO_TEXT(error_text), NO_TEXT(error_code), NO_TEXT(error_reason);
  NO_TEXT(error_tool), NO_TEXT(error_message), NO_TEXT(error_hint), NO_TEXT(error_reply);
  NO_TEXT(issue_path), NO_TEXT(issue_keyword), NO_TEXT(issue_message);
  CHECK(!toolvet_error_suggestion(NULL, 0, NULL) && !toolvet_issue_suggestion(NULL, 0, NULL));
  CHECK(!toolvet_error_issue(NULL, 0) && !toolvet_error_http_status(NULL));
  CHECK(!toolvet_error_retryable(NULL) && !toolvet_tool_rank(NULL) && !toolvet_call_tool(NULL));
  CHECK(!toolvet_registry_len(NULL) && !toolvet_registry_ranks(NULL));
  CHECK(!toolvet_registry_tool(NULL, 0) && !toolvet_registry_contains(NULL, TEXT("clock")));
  CHECK(!toolvet_answers_len(NULL) && !toolvet_answers_id(NULL, 0, LEN) && len == 0);
  CHECK(!toolvet_answers_call(NULL, 0) && !toolvet_answers_error(NULL, 0));
  toolvet_answers_free(NULL);
  toolvet_registry_free(NULL);
  toolvet_error_free(NULL);
  toolvet_call_free(NULL);
  toolvet_text_free(NULL);
}

static void mistaken_text_is_never_taken_for_none(const toolvet_registry *registry) {
  CHECK(misuse(toolvet_registry_check(registry, TEXT("clock"), NULL, 2, NULL, ERROR), "arguments"));
  CHECK(misuse(toolvet_registry_resolve(registry, "clock", SIZE_MAX, NULL, ERROR), "name"));
  CHECK(!toolvet_registry_contains(registry, NULL, 5));
  CHECK(misuse(toolvet_registry_new(TEXT("[]"), NULL, 2, NULL, ERROR), "options"));
  CHECK(misuse(toolvet_registry_new(TEXT("[]"), "{}", 0, NULL, ERROR), "JSON object"));
  CHECK(misuse(toolvet_registry_view(registry, NONE, NULL, ERROR), "JSON object"));
  CHECK(misuse(toolvet_registry_repair(registry, NONE, NONE, TEXT("name"), NULL, ERROR), "kinds"));

  toolvet_error *refusal;
  CHECK(toolvet_registry_resolve(registry, NONE, NULL, &refusal) == TOOLVET_INVALID_NAME);
  CHECK(misuse(toolvet_error_render(refusal, TEXT("openai"), TEXT("call_1"), NULL, ERROR), "`id`"));
  toolvet_error_free(refusal);
}

static void handles_outlive_the_registry_and_the_text(void) {
  char *catalog = strcpy(malloc(strlen(CATALOG) + 1), CATALOG);
  toolvet_registry *registry = load(catalog, "{}"), *view, *updated;
  free(catalog);
  toolvet_call *call;
  CHECK(!toolvet_registry_view(registry, TEXT(JSON({"deny": ["clock"]})), &view, NULL));
  CHECK(!toolvet_registry_updated(registry, TEXT(CATALOG), &updated, NULL));
  CHECK(!toolvet_registry_parse(registry, TEXT("sleep"), TEXT(JSON({"seconds": 2})), &call, NULL));
  CHECK(toolvet_registry_resolve(registry, TEXT("slep"), NULL, ERROR));
  size_t rank = toolvet_tool_rank(toolvet_call_tool(call));
  toolvet_registry_free(registry);

  CHECK(equal(toolvet_call_arguments(call, NULL), JSON({"seconds":2})));
  CHECK(equal(toolvet_error_suggestion(error, 0, NULL), "sleep"));
  CHECK(toolvet_registry_len(view) == 1 && toolvet_registry_ranks(view) == 2);
  CHECK(toolvet_tool_rank(toolvet_registry_tool(view, 0)) == rank);
  CHECK(!toolvet_registry_check(updated, TEXT("clock"), NONE, NULL, NULL));
  toolvet_call_free(call);
  toolvet_error_free(error);
  toolvet_registry_free(view);
  toolvet_registry_free(updated);
}

static void each_answer_is_a_call_or_an_error(const toolvet_registry *registry) {
  toolvet_answers *answers;
  char *response = strcpy(malloc(strlen(RESPONSE) + 1), RESPONSE);
  CHECK(!toolvet_registry_vet_all(registry, TEXT("anthropic"), TEXT(response), NONE, &answers, ERROR));
  free(response);
  CHECK(!error && toolvet_answers_len(answers) == 2);

  const toolvet_call *call = toolvet_answers_call(answers, 0);
  CHECK(equal(toolvet_answers_id(answers, 0, LEN), "\"a\"") && len == 3);
  CHECK(toolvet_call_tool(call) == toolvet_registry_tool(registry, 1));
  CHECK(equal(toolvet_call_arguments(call, NULL), JSON({"seconds":2})));
  CHECK(!toolvet_answers_error(answers, 0));

  const toolvet_error *refusal = toolvet_answers_error(answers, 1);
  CHECK(equal(toolvet_error_code(refusal, NULL), "unknown_tool"));
  CHECK(strstr(toolvet_error_reply(refusal, NULL), "\"tool_use_id\":\"b\""));
  CHECK(!toolvet_answers_call(answers, 1));

  const size_t past_the_end[] = {2, SIZE_MAX};
  for (size_t n = 0; n < COUNT(past_the_end); n++) {
    size_t index = past_the_end[n];
    CHECK(!toolvet_answers_id(answers, index, LEN) && len == 0);
    CHECK(!toolvet_answers_call(answers, index) && !toolvet_answers_error(answers, index));
  }
  toolvet_answers_free(answers);
}

static void a_response_that_cannot_be_read_has_no_answers(const toolvet_registry *registry) {
  toolvet_answers *answers = (toolvet_answers *)1;
#define VET_ALL(...) toolvet_registry_vet_all(registry, __VA_ARGS__, &answers, ERROR)
  CHECK(misuse(VET_ALL(TEXT("anthropic"), NULL, 2, NONE), "response") && !answers);
  CHECK(misuse(VET_ALL(TEXT("anthropic"), TEXT(RESPONSE), NULL, 2), "kinds") && !answers);
  CHECK(misuse(VET_ALL(TEXT("smtp"), TEXT(RESPONSE), NONE), "smtp") && !answers);
}

static void a_stream_outlives_its_registry(void) {
  toolvet_registry *registry = load(CATALOG, "{}");
  toolvet_stream *stream;
  toolvet_answers *answers;
  CHECK(misuse(toolvet_registry_stream(registry, TEXT("mcp"), NONE, &stream, ERROR), "mcp"));
  CHECK(!stream && misuse(toolvet_stream_feed(NULL, TEXT("{}"), NULL, ERROR), "stream"));
  CHECK(misuse(toolvet_stream_finish(NULL, NULL, ERROR), "stream"));
  CHECK(!toolvet_registry_stream(registry, TEXT("gemini"), NONE, &stream, NULL));
  toolvet_registry_free(registry);

  const char *chunk = JSON({"candidates": [{"finishReason": "STOP", "content": {"parts": [
    {"functionCall": {"id": "a", "name": "clok"}}, {"functionCall": {"name": "clock"}}]}}]});
  CHECK(!toolvet_stream_feed(stream, TEXT(chunk), &answers, NULL));
  CHECK(toolvet_answers_len(answers) == 1 && equal(toolvet_answers_id(answers, 0, NULL), "\"a\""));
  toolvet_answers_free(answers);
  CHECK(!toolvet_stream_finish(stream, &answers, NULL) && toolvet_answers_len(answers) == 2);
  const toolvet_tool *tool = toolvet_call_tool(toolvet_answers_call(answers, 1));
  CHECK(equal(toolvet_tool_name(tool, NULL), "clock"));
  CHECK(misuse(toolvet_stream_feed(stream, TEXT(chunk), NULL, ERROR), "finished"));
  toolvet_stream_free(stream);
  toolvet_stream_free(NULL);
  CHECK(toolvet_error_reply(toolvet_answers_error(answers, 0), NULL));
  toolvet_answers_free(answers);
}

static void a_tool_has_one_pointer_and_a_definition(const toolvet_registry *registry) {
  const toolvet_tool *tool;
  toolvet_text *json;
  CHECK(!toolvet_registry_resolve(registry, TEXT("clock"), &tool, NULL));
  CHECK(tool == toolvet_registry_tool(registry, 0));
  CHECK(!toolvet_tool_definition(tool, TEXT("anthropic"), &json, NULL));
  CHECK(strstr(toolvet_text_data(json, NULL), "{\"name\":\"clock\",\"input_schema\":"));
  toolvet_text_free(json);
}

static void disabled_tools_are_warned_of(const toolvet_registry *registry) {
  toolvet_registry *strict = load(CATALOG, JSON({"profile": "platform"}));
  CHECK(equal(toolvet_registry_profile(strict, NULL), "platform"));
  CHECK(strstr(toolvet_registry_load_warning(strict, NULL), "\"clock\""));
  CHECK(!toolvet_registry_load_warning(registry, NULL));
  toolvet_registry_free(strict);
}

static void catalogs_load_from_files(void) {
  const char *path = "caf\xc3\xa9.json";
  FILE *file = fopen(path, "w");
  CHECK(file && fputs(CATALOG, file) >= 0 && fclose(file) == 0);
  toolvet_registry *registry;
  CHECK(!toolvet_registry_from_file(TEXT(path), NONE, &registry, NULL));
  CHECK(toolvet_registry_len(registry) == 2 && remove(path) == 0);
  toolvet_registry_free(registry);
  CHECK(toolvet_registry_from_file(TEXT(path), NONE, &registry, ERROR) == TOOLVET_INVALID_CATALOG);
  CHECK(!registry && strstr(toolvet_error_message(error, NULL), path));
  toolvet_error_free(error);
}

int main(void) {
  toolvet_registry *registry = load(CATALOG, "{}");
  version_is_the_headers();
  both_outputs_are_always_set(registry);
  text_ends_at_its_length(registry);
  out_pointers_may_be_null(registry);
  null_handles_are_errors(registry);
  null_handles_hold_nothing();
  mistaken_text_is_never_taken_for_none(registry);
  handles_outlive_the_registry_and_the_text();
  each_answer_is_a_call_or_an_error(registry);
  a_response_that_cannot_be_read_has_no_answers(registry);
  a_stream_outlives_its_registry();
  a_tool_has_one_pointer_and_a_definition(registry);
  disabled_tools_are_warned_of(registry);
  catalogs_load_from_files();
  toolvet_registry_free(registry);
  return 0;
}
