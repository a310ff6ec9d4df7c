import { computed } from '@preact/signals';
import type { JSX } from 'preact';
import { active } from '../models/active-model.js';
import { ModelGate } from '../models/model-gate.js';
import { questionFor } from '../tasks/questions.js';
import { TaskList } from '../tasks/task-list.js';
import { tasks } from '../tasks/tasks.js';
import { explain } from '../ui/explain.js';
import { formatCount } from '../ui/format.js';
import { Problem } from '../ui/problem.js';
import { ChatLog } from './chat-log.js';
import { Composer } from './composer.js';
import {
  chat,
  cleared,
  dismissError,
  entries,
  error,
  forgetPrompts,
  running,
  start,
  startOver,
  state,
  undoStartOver,
} from './conversation.js';
import { corrections, forgetCorrections } from './corrections.js';
import './assistant.css';

const begun = computed(() => state.value.messages.length > 0);
const problem = computed(() => error.value && explain(error.value));

const announcement = computed(() => {
  if (running.value) return 'The assistant is working.';
  const { pending } = state.value;
  if (pending) return `${questionFor(pending)} Answer in the messages.`;
  const sinceReply = entries.value.slice(
    entries.value.findLastIndex(({ kind }) => kind === 'user' || kind === 'call') + 1,
  );
  return sinceReply.flatMap((entry) => (entry.kind === 'text' || entry.kind === 'note' ? entry.text : [])).join(' ');
});

export function AssistantPage(): JSX.Element {
  const model = active.value?.model;
  const canUndo = !begun.value && cleared.value !== undefined;
  return (
    <div class="page assistant-page">
      <section class="panel chat" aria-labelledby="chat-title" tabIndex={-1}>
        <header class="panel-head">
          <h1 id="chat-title">Assistant</h1>
          <button
            type="button"
            class="quiet"
            disabled={!begun.value && !canUndo}
            onClick={canUndo ? undoStartOver : startOver}
          >
            {canUndo ? 'Bring back the last chat' : 'New chat'}
          </button>
        </header>
        {begun.value ? <ChatLog /> : <Welcome />}
        <div class="chat-foot stack" tabIndex={-1}>
          {problem.value && <Problem onDismiss={dismissError}>{problem.value}</Problem>}
          {model ? <Composer canThink={model.template.caps.thinking} /> : <ModelGate />}
        </div>
        <p class="unseen" role="status">
          {announcement}
        </p>
      </section>
      <TaskList />
    </div>
  );
}

function Welcome(): JSX.Element {
  const open = tasks.value.find((task) => !task.done);
  const suggestions = open
    ? [`Mark "${open.title}" as done`, `Delete "${open.title}"`, 'What is on my list?']
    : ['Add a task to water the plants', 'Remind me to renew my passport on Friday'];
  return (
    <div class="welcome stack">
      <h2>A small model, calling this page’s functions</h2>
      <p>
        It runs in your browser and keeps your task list. It learns its tools from examples, and can only fill them with
        your own words. It asks before it deletes a task, and when it is unsure.
      </p>
      {active.value && (
        <div class="row">
          {suggestions.map((suggestion) => (
            <button key={suggestion} type="button" onClick={() => start((options) => chat.send(suggestion, options))}>
              {suggestion}
            </button>
          ))}
        </div>
      )}
      {corrections.value.length > 0 && (
        <button type="button" class="quiet" onClick={() => forgetCorrections().then(forgetPrompts)}>
          Forget the {formatCount(corrections.value.length, 'answer')} that it has learnt from
        </button>
      )}
    </div>
  );
}
