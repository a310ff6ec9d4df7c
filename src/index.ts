export type { ErrorDetails } from './errors.js';
export { type ErrorCode, ToolmaskError } from './errors.js';
export type { FormatName } from './formats/family-list.js';
export { createChat } from './model/create-chat.js';
export { type Embedder, loadEmbedder } from './model/load-embedder.js';
export { loadModel } from './model/load-model.js';
export type { EmbedderOptions, LoadOptions, ModelSource } from './model/load-options.js';
export type { Thinking } from './plan/grammar/framing.js';
export type { ToolChoice } from './plan/grammar/turn-rules.js';
export type { ApprovalTest } from './plan/tools/tool.js';
export { type ApprovalContext, type Tool, type ToolContext, type Tools, tool } from './plan/tools/tool.js';
export type { Stream } from './run/async/stream.js';
export type { Chat } from './run/chat/chat.js';
export type { LoaderOptions } from './run/chat/model-holder.js';
export type {
  EnginePrompt,
  EngineTurn,
  GenerateOptions,
  GenerateResult,
  Generation,
  ReadingProgress,
  TokenReport,
  Usage,
} from './run/engine.js';
export type {
  Alternative,
  Call,
  CallDelta,
  CallOutcome,
  Certainty,
  DeepPartial,
  OverflowEvent,
  PendingCall,
  Run,
  RunEvent,
  RunResult,
} from './run/events.js';
export type { GenerateObjectOptions, ObjectResult } from './run/generate/generate-object.js';
export type { Model, ModelInfo, ModelOrLoader } from './run/model.js';
export type { ChatOptions, Live, ReplyOptions, SendOptions } from './run/options.js';
export type { TokenCounts } from './run/prompt/count-tokens.js';
export type { PrepareOptions, PrepareResult } from './run/prompt/prepare.js';
export type { ChatDraft, ChatState } from './run/state/chat-state.js';
export type { JsonSchema, SchemaInput } from './schema/libraries/to-json-schema.js';
export { inspectModel, listModels, type ModelStatus, removeModel, type StoredModel } from './store/catalog.js';
export type { Progress } from './store/progress.js';
export { clearPrompts } from './store/prompts/folder.js';
export type { HubOptions } from './store/sources/source.js';
export type { FilledFields, KeptValue, Question } from './template/filled-fields.js';
export type {
  AssistantMessage,
  Content,
  ContentPart,
  ImagePart,
  Message,
  PromptPart,
  SystemMessage,
  TextPart,
  ToolCall,
  ToolMessage,
  UserMessage,
} from './template/messages.js';
