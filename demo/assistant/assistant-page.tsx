import type { JSX } from 'preact';
import { active } from '../models/active-model.js';
import { ModelGate } from '../models/model-gate.js';
import { TaskList } from '../tasks/task-list.js';
import { tasks } from '../tasks/tasks.js';
import { ChatLog } from './chat-log.js';
import { Composer } from './composer.js';
import { awaitingApproval, entries, lastResult, running, send, startOver } from './conversation.js';
import './assistant.css';

export function AssistantPage(): JSX.Element {
  const model = active.value?.model;
  const begun = entries.value.length > 0;
  return (
    <div class="page assistant-page">
      <section class="panel chat" aria-labelledby="chat-title">
        <header class="panel-head">
          <h1 id="chat-title">Assistant</h1>
          <button type="button" class="quiet" disabled={!begun || running.value} onClick={startOver}>
            New chat
          </button>
        </header>
        {begun ? <ChatLog /> : <Welcome />}
        <div class="chat-foot">{model ? <Composer canThink={model.template.caps.thinking} /> : <ModelGate />}</div>
        <p class="unseen" role="status">
          {announcement()}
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
    : ['Add a task to water the plants', 'Add "Renew passport" with high priority'];
  return (
    <div class="welcome stack">
      <h2>A small model, calling this page’s functions</h2>
      <p>
        It runs in your browser and keeps your task list. Each tool’s schema masks the tokens it may choose, so it
        cannot write an invalid call, or name a task that does not exist.
      </p>
      {active.value && (
        <div class="row">
          {suggestions.map((suggestion) => (
            <button key={suggestion} type="button" onClick={() => send(suggestion, 'auto')}>
              {suggestion}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}

function announcement(): string {
  if (running.value) return 'The assistant is working.';
  if (awaitingApproval.value) return 'The assistant asks to delete a task. Answer in the messages.';
  return lastResult.value?.status === 'aborted' ? 'Stopped.' : (lastResult.value?.text ?? '');
}
