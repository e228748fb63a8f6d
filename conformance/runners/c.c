// The conformance runner for C.

#define _POSIX_C_SOURCE 200809L

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <toolvet.h>

typedef struct {
  char *data;
  size_t len;
} operand;

#define TEXT(operand) (operand).data, (operand).len

static toolvet_registry *registry;
static toolvet_error *last_error;
// What the accessor that was called last has lent.
static const char *lent;
static size_t lent_len;

#define GET(accessor, ...) (lent = toolvet_##accessor(__VA_ARGS__, &lent_len))

// Writes `before`, and then what was lent as it is.
static void raw(FILE *out, const char *before, const char *text) {
  assert(!text || strlen(text) == lent_len);
  fprintf(out, "%s%s", before, text ? text : "null");
}

// Writes `before`, and then what was lent as a JSON string.
static void string(FILE *out, const char *before, const char *text) {
  static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
  fprintf(out, "%s%s", before, text ? "\"" : "null");
  if (!text) return;
  for (size_t at = 0; at < lent_len; at++) {
    const char *found = memchr(special, text[at], sizeof special - 1);
    if (found) fprintf(out, "\\%c", letters[found - special]);
    else if ((unsigned char)text[at] < ' ') fprintf(out, "\\u%04x", text[at]);
    else fputc(text[at], out);
  }
  assert(text[lent_len] == '\0');
  fputc('"', out);
}

static void write_fields(FILE *out, const toolvet_error *error) {
  string(out, "{\"code\":", GET(error_code, error));
  string(out, ",\"reason\":", GET(error_reason, error));
  fprintf(out, ",\"status\":%d,\"retryable\":%s", toolvet_error_http_status(error),
          toolvet_error_retryable(error) ? "true" : "false");
  string(out, ",\"tool\":", GET(error_tool, error));
  string(out, ",\"message\":", GET(error_message, error));
  string(out, ",\"hint\":", GET(error_hint, error));
  fputs(",\"suggestions\":[", out);
  for (size_t i = 0; GET(error_suggestion, error, i); i++) string(out, i ? "," : "", lent);
  fputs("],\"issues\":[", out);
  const toolvet_issue *issue;
  for (size_t i = 0; (issue = toolvet_error_issue(error, i)); i++) {
    string(out, i ? ",{\"path\":" : "{\"path\":", GET(issue_path, issue));
    string(out, ",\"keyword\":", GET(issue_keyword, issue));
    string(out, ",\"message\":", GET(issue_message, issue));
    fputs(",\"suggestions\":[", out);
    for (size_t j = 0; GET(issue_suggestion, issue, j); j++) string(out, j ? "," : "", lent);
    fputs("]}", out);
  }
  fputs("]}", out);
}

static void print_error(const toolvet_error *error) {
  char *native;
  size_t len;
  FILE *out = open_memstream(&native, &len);
  write_fields(out, error);
  fclose(out);
  assert(strcmp(native, GET(error_json, error)) == 0);
  free(native);
  raw(stdout, "{\"error\":", lent);
  if (GET(error_reply, error)) raw(stdout, ",\"reply\":", lent);
  putchar('}');
}

static void print_names(void) {
  const toolvet_tool *tool;
  size_t count = 0;
  fputs("{\"tools\":[", stdout);
  for (; (tool = toolvet_registry_tool(registry, count)); count++)
    string(stdout, count ? "," : "", GET(tool_listed_name, tool));
  assert(count == toolvet_registry_len(registry));
  fputs("]}", stdout);
}

static void print_details(const toolvet_tool *tool) {
  string(stdout, ",\"listed_name\":", GET(tool_listed_name, tool));
  string(stdout, ",\"server\":", GET(tool_server, tool));
  string(stdout, ",\"local_name\":", GET(tool_local_name, tool));
  string(stdout, ",\"description\":", GET(tool_description, tool));
  raw(stdout, ",\"input_schema\":", GET(tool_input_schema, tool));
  raw(stdout, ",\"output_schema\":", GET(tool_output_schema, tool));
  string(stdout, ",\"fingerprint\":", GET(tool_fingerprint, tool));
}

static void print_call(const toolvet_call *call, bool with_changes) {
  const toolvet_tool *tool = toolvet_call_tool(call);
  string(stdout, "{\"tool\":", GET(tool_name, tool));
  if (with_changes) string(stdout, ",\"name\":", GET(tool_listed_name, tool));
  raw(stdout, ",\"arguments\":", GET(call_arguments, call));
  if (with_changes) raw(stdout, ",\"changes\":", GET(call_changes, call));
  putchar('}');
}

static void print_answers(const toolvet_answers *answers) {
  putchar('[');
  for (size_t i = 0; i < toolvet_answers_len(answers); i++) {
    const toolvet_call *call = toolvet_answers_call(answers, i);
    const toolvet_error *error = toolvet_answers_error(answers, i);
    assert(!call != !error);
    raw(stdout, i ? ",[" : "[", GET(answers_id, answers, i));
    putchar(',');
    if (call) print_call(call, true);
    else print_error(error);
    putchar(']');
  }
  putchar(']');
}

// Prints and frees what one call on a stream has given.
static void print_progress(toolvet_status status, toolvet_answers *answers, toolvet_error *error) {
  if (status == TOOLVET_OK) print_answers(answers);
  else print_error(error);
  toolvet_answers_free(answers);
  toolvet_error_free(error);
}

static void print_stream(toolvet_stream *stream, operand events) {
  toolvet_answers *answers;
  toolvet_error *error;
  toolvet_status status;
  putchar('[');
  for (char *line = events.data, *end; line < events.data + events.len; line = end + 1) {
    end = memchr(line, '\n', (size_t)(events.data + events.len - line));
    status = toolvet_stream_feed(stream, line, (size_t)(end - line), &answers, &error);
    print_progress(status, answers, error);
    putchar(',');
  }
  status = toolvet_stream_finish(stream, &answers, &error);
  print_progress(status, answers, error);
  putchar(']');
}

static void answer(const char *operation, operand a, operand b, operand c) {
  toolvet_registry *next = NULL;
  const toolvet_tool *tool = NULL;
  toolvet_call *call = NULL;
  toolvet_answers *answers = NULL;
  toolvet_stream *stream = NULL;
  toolvet_text *json = NULL;
  toolvet_error *error = NULL;
  toolvet_status status = TOOLVET_OK;

#define IS(name) (strcmp(operation, name) == 0)
#define ON(name, function, ...) \
  if (IS(name)) status = toolvet_##function(__VA_ARGS__, &error)

  ON("load", registry_new, TEXT(a), TEXT(b), &next);
  ON("from_servers", registry_from_servers, TEXT(a), TEXT(b), &next);
  ON("view", registry_view, registry, TEXT(a), &next);
  if (!b.data) ON("updated", registry_updated, registry, TEXT(a), &next);
  if (b.data) ON("updated", registry_updated_server, registry, TEXT(b), TEXT(a), &next);
  ON("diff", registry_updated, registry, TEXT(a), &next);
  if (next) ON("diff", registry_diff, registry, next, &json);
  ON("resolve", registry_resolve, registry, TEXT(a), &tool);
  ON("check", registry_check, registry, TEXT(a), TEXT(b), &tool);
  ON("check_result_json", registry_check_result_json, registry, TEXT(a), TEXT(b), &tool);
  ON("parse", registry_parse, registry, TEXT(a), TEXT(b), &call);
  ON("repair", registry_repair, registry, TEXT(a), TEXT(b), TEXT(c), &call);
  ON("vet", registry_vet, registry, TEXT(a), TEXT(b), TEXT(c), &call);
  ON("vet_all", registry_vet_all, registry, TEXT(a), TEXT(b), TEXT(c), &answers);
  ON("stream", registry_stream, registry, TEXT(a), TEXT(c), &stream);
  ON("render", error_render, last_error, TEXT(a), TEXT(b), &json);
  ON("list_tools", registry_list_tools, registry, TEXT(a), &json);
  ON("diagnostics", registry_diagnostics, registry, &json);
  if (!a.data) ON("lint", registry_lint, registry, &json);
  if (a.data) ON("lint", registry_lint_for, registry, TEXT(a), &json);
  if (IS("text")) string(stdout, "", GET(error_text, last_error));
  if (IS("fingerprint")) string(stdout, "", GET(registry_fingerprint, registry));
  if (IS("resolve")) assert(toolvet_registry_contains(registry, TEXT(a)) == (tool != NULL));
  assert((status == TOOLVET_OK) == (error == NULL));

  if (error) {
    print_error(error);
    toolvet_error_free(last_error);
    last_error = error;
  } else if (json) {
    raw(stdout, "", GET(text_data, json));
  } else if (next) {
    toolvet_registry_free(registry);
    registry = next;
    next = NULL;
    print_names();
  } else if (stream) {
    print_stream(stream, b);
  } else if (answers) {
    print_answers(answers);
  } else if (call) {
    print_call(call, !IS("parse"));
  } else if (tool) {
    string(stdout, "{\"tool\":", GET(tool_name, tool));
    if (IS("resolve")) print_details(tool);
    putchar('}');
  }
  putchar('\n');
  toolvet_registry_free(next);
  toolvet_call_free(call);
  toolvet_answers_free(answers);
  toolvet_stream_free(stream);
  toolvet_text_free(json);
}

// Takes the next field of the line. Its block has no spare byte, so that valgrind sees any overrun.
static operand take_operand(const char **line) {
  const char *hex = *line + 1;
  size_t digits = strcspn(hex, "\t\n");
  *line = hex + digits;
  if (*hex == '-') return (operand){NULL, 0};
  operand taken = {malloc(digits ? digits / 2 : 1), digits / 2};
  for (size_t at = 0; at < taken.len; at++)
    taken.data[at] = (char)strtol((char[]){hex[2 * at], hex[2 * at + 1], '\0'}, NULL, 16);
  return taken;
}

int main(void) {
  char *line = NULL;
  size_t capacity = 0;
  while (getline(&line, &capacity, stdin) > 0) {
    const char *rest = strchr(line, '\t');
    operand operands[3];
    for (int i = 0; i < 3; i++) operands[i] = take_operand(&rest);
    answer(strtok(line, "\t"), operands[0], operands[1], operands[2]);
    for (int i = 0; i < 3; i++) free(operands[i].data);
  }
  free(line);
  toolvet_error_free(last_error);
  toolvet_registry_free(registry);
  return 0;
}
