// What toolvet writes for each API. ../tests/types/sdks.mts holds these to the providers' own SDKs.

import type { ErrorFields } from "./errors.js";
import type { JsonObject } from "./json.js";

export type Api =
  | "mcp"
  | "openai"
  | "openai_responses"
  | "anthropic"
  | "gemini"
  | "gemini_interactions"
  | "bedrock";
/** A shape of tool definitions, of calls, and of the replies to them. */
export type Format = Api | "http";
/** @deprecated Use `Format`, which is the same. */
export type Envelope = Format;
export type CallId = string | number | bigint | null | undefined;

/** A tool's JSON Schema, as a list has it. */
export type InputSchema = JsonSchema & {
  type: "object";
  properties?: Record<string, JsonSchema>;
  required?: string[];
};

/** A tool's definition in each format, as in `Definitions["anthropic"]`. */
export interface Definitions {
  mcp: Described &
    NotForGemini<"behavior"> & {
      title?: string;
      inputSchema: InputSchema;
      /** This has the SDK's type, though the schema of a result need not be that of an object. */
      outputSchema?: InputSchema;
      annotations?: {
        title?: string;
        readOnlyHint?: boolean;
        destructiveHint?: boolean;
        idempotentHint?: boolean;
        openWorldHint?: boolean;
      };
      _meta?: JsonObject;
    };
  openai: NotForGemini<"name"> & {
    type: "function";
    function: Described & { parameters: InputSchema; strict?: boolean };
  };
  openai_responses: {
    type: "function";
    name: string;
    /** It is never `null`. OpenAI's type allows that, and Gemini's, otherwise the same, does not. */
    description?: string | null;
    parameters: InputSchema;
    output_schema?: JsonSchema;
    strict: boolean;
  };
  anthropic: Described & NotForGemini<"behavior"> & { input_schema: InputSchema; strict?: boolean };
  gemini: Described & {
    parametersJsonSchema?: InputSchema;
    responseJsonSchema?: JsonSchema;
    /** Takes the place of `parametersJsonSchema` in a view for `gemini_openapi`. */
    parameters?: Record<never, never>;
  };
  gemini_interactions: Described & { type: "function"; parameters: InputSchema };
  bedrock: { toolSpec: Described & { inputSchema: { json: InputSchema }; strict?: boolean } };
  http: NotForGemini<"behavior"> & { name: string; description: string; input_schema: InputSchema };
}

/** The answer to a refused call in each format, as in `Replies["anthropic"]`. */
export interface Replies {
  /** `id` has the SDK's type. It is `null` if the request had no id, and a `bigint` if it was huge. */
  mcp: { jsonrpc: "2.0"; id: string | number } & (
    | { result: McpResult; error?: never }
    | { result?: never; error: { code: number; message: string; data: Fields } }
  );
  openai: { role: "tool"; tool_call_id: string; content: string };
  openai_responses: { type: "function_call_output"; call_id: string; output: string };
  anthropic: { type: "tool_result"; tool_use_id: string; content: string; is_error: true };
  gemini: { id?: string; name: string; response: { error: string } };
  gemini_interactions: NotForGemini<"response"> & {
    type: "function_result";
    call_id: string;
    name: string;
    result: string;
    is_error: true;
  };
  bedrock: { toolResult: { toolUseId: string; content: { text: string }[] } };
  http: { status: number; body: { error: JsonObject } };
}

/** The definition in format `F`, unless the caller names a type of its `Own`. */
export type DefinitionOf<F extends Format, Own = never> = [Own] extends [never]
  ? Format extends F
    ? JsonObject
    : Definitions[F]
  : NoInfer<Own>;

/** The reply in format `F`, unless the caller names a type of its `Own`. */
export type ReplyOf<F extends Format, Own = never> = [Own] extends [never]
  ? Format extends F
    ? AnyReply
    : Replies[F]
  : NoInfer<Own>;

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- only the caller knows the format
type AnyReply = any;

/** TypeScript infers no format once the caller names a type, so any format must then do. */
export type DefaultFormat<Own> = [Own] extends [never] ? "mcp" : Format;

type Described = { name: string; description?: string };

/** Unlike `JsonObject`, it names no `bigint`, which the type of no SDK would take. */
export type JsonSchema = { [keyword: string]: JsonSchemaValue };
export type JsonSchemaValue = null | boolean | number | string | JsonSchemaValue[] | JsonSchema;

type McpResult = {
  resultType: "complete";
  content: { type: "text"; text: string }[];
  isError: true;
  _meta: { "dev.toolvet/error": Fields };
};
type Fields = ErrorFields & JsonObject;

/**
 * Nearly every key in the types of Gemini's SDK is optional, so they would take another API's shape.
 * This key is never present. Its type clashes with Gemini's, and shows in the compiler's message.
 */
type NotForGemini<Key extends string> = { [K in Key]?: ["This is in another API's format."] };

export {};
