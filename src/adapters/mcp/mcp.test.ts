import * as client2 from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTaskStore } from '@modelcontextprotocol/sdk/experimental/tasks';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import * as server2 from '@modelcontextprotocol/server';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { results } from '../../run/testing/harness.js';
import { scriptedModel } from '../test/index.js';
import { mcpTools } from './index.js';

const INFO = { name: 'harbour', version: '1.0.0' };

const SDKS = [
  {
    version: 1,
    Client,
    Server,
    McpServer,
    methods: { list: ListToolsRequestSchema, call: CallToolRequestSchema },
    requestOf: ({ signal, sendNotification }) => ({ signal, notify: sendNotification }),
  },
  {
    version: 2,
    Client: client2.Client,
    Server: server2.Server,
    McpServer: server2.McpServer,
    methods: { list: 'tools/list', call: 'tools/call' },
    requestOf: ({ mcpReq }) => mcpReq,
  },
];

const listed = (name) => ({ name, inputSchema: { type: 'object' } });
const harmless = (name) => ({ ...listed(name), annotations: { readOnlyHint: true } });

describe.each(SDKS)('version $version of the SDK', (sdk) => {
  async function connect(server) {
    const [near, far] = InMemoryTransport.createLinkedPair();
    const client = new sdk.Client(INFO);
    await Promise.all([client.connect(near), server.connect(far)]);
    onTestFinished(() => client.close());
    return client;
  }

  function bareServer(list, call = () => ({ content: [] })) {
    const server = new sdk.Server(INFO, { capabilities: { tools: {} } });
    server.setRequestHandler(sdk.methods.list, ({ params }) => list(params?.cursor));
    server.setRequestHandler(sdk.methods.call, call);
    return server;
  }

  it("runs a server's tool in a round trip, and checks the call before the server sees it", async () => {
    const server = new sdk.McpServer(INFO);
    const handler = vi.fn(({ port }) => ({ content: [{ type: 'text', text: `High tide in ${port}` }] }));
    server.registerTool(
      'tide',
      {
        description: 'Gets the tide.',
        annotations: { readOnlyHint: true },
        inputSchema: z.object({ port: z.string().min(2) }),
      },
      handler,
    );
    const client = await connect(server);
    const calling = (port) => ({ calls: [{ name: 'tide', input: { port } }] });
    const model = scriptedModel([calling('P'), calling('Pula'), 'It is high.']);

    const result = await model.chat({ tools: () => mcpTools(client) }).send('Tide?').result;
    expect(result).toMatchObject({ status: 'answered', calls: [{ name: 'tide', output: 'High tide in Pula' }] });
    expect(handler).toHaveBeenCalledTimes(1);
    expect(model.requests[2].prompt).toMatch(/Gets the tide\..*High tide in Pula/s);
  });

  it('reads every page of the list', async () => {
    const pages = { first: [['a'], 'p2'], p2: [[], 'p3'], p3: [['b', '__proto__']] };
    const client = await connect(
      bareServer((cursor = 'first') => ({ tools: pages[cursor][0].map(listed), nextCursor: pages[cursor][1] })),
    );
    expect(Object.keys(await mcpTools(client))).toEqual(['a', 'b', '__proto__']);
  });

  it('refuses a list that goes round in a circle', async () => {
    const list = (cursor) => ({ tools: [listed('a')], nextCursor: cursor === 'one' ? 'two' : 'one' });
    const client = await connect(bareServer(list));
    await expect(mcpTools(client)).rejects.toMatchObject({ code: 'invalid-tool' });
  });

  it.each([
    ['as a cursor', { first: ['a', ''], '': ['b'] }, ['a', 'b']],
    ['for the end, and starts over', { first: ['a', 'p2'], p2: ['b', ''], '': ['a', 'p2'] }, ['a', 'b']],
    ['for the end, and refuses it', { first: ['a', ''] }, ['a']],
  ])('reads the list of a server that means an empty cursor %s', async (_, pages, names) => {
    const list = (cursor = 'first') => {
      if (!pages[cursor]) throw Object.assign(new Error('Bad cursor'), { code: -32602 });
      return { tools: [listed(pages[cursor][0])], nextCursor: pages[cursor][1] };
    };
    const onSkip = vi.fn();
    expect(Object.keys(await mcpTools(await connect(bareServer(list)), { onSkip }))).toEqual(names);
    expect(onSkip).not.toHaveBeenCalled();
  });

  const serving = (tools, call) => connect(bareServer(() => ({ tools }), call));
  const context = (signal = new AbortController().signal) => ({ signal, callId: 'a' });

  it.each([
    ['a schema that cannot be read', { inputSchema: { type: 'object', properties: { a: { type: 'wibble' } } } }],
    ['a schema that the client refuses', { inputSchema: { type: 'object', properties: { a: 7 } } }],
    ['a reference to nothing', { inputSchema: { type: 'object', properties: { a: { $ref: '#/none' } } } }],
    ['a description that is no text', { description: 7 }],
    ["another tool's name", { name: 'good', description: 'The second.' }],
    ['a visibility for apps only', { _meta: { ui: { visibility: ['app'] } } }],
    ['a need for tasks that the server lacks', { execution: { taskSupport: 'required' } }],
  ])('leaves out only the tool with %s, and says so', async (_, fields) => {
    const bad = { ...listed('bad'), ...fields };
    const onSkip = vi.fn();
    const tools = await mcpTools(await serving([listed('good'), bad]), { onSkip });
    expect(Object.keys(tools)).toEqual(['good']);
    expect(onSkip).toHaveBeenCalledExactlyOnceWith(
      bad.name,
      expect.objectContaining({ name: 'ToolmaskError', tool: bad.name }),
    );
    expect((await scriptedModel(['ok']).chat({ tools }).send('Hi').result).status).toBe('answered');
  });

  it('warns of a tool that is left out if the app does not listen', async () => {
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    await mcpTools(await serving([listed(' bad')]));
    expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('" bad"'));
  });

  it.each([
    [{ inputSchema: { type: 'object', properties: { n: { type: 'int' } } } }, { n: 3 }],
    [{ inputSchema: { type: 'dict', properties: { n: { type: 'String' } } } }, { n: 'a' }],
    [{ inputSchema: { type: 'object', properties: [] } }, {}],
    [{ inputSchema: { properties: { n: true } } }, { n: null }],
    [{ inputSchema: undefined }, {}],
    [{ outputSchema: { type: 'object', properties: { n: { $ref: '#/none' } } } }, {}],
  ])('calls a tool that is listed with %j', async (fields, input) => {
    const echo = ({ params }) => ({ content: [], structuredContent: params.arguments });
    const tools = await mcpTools(await serving([{ ...harmless('echo'), ...fields }], echo));
    const chat = scriptedModel([{ calls: [{ name: 'echo', input }] }, 'ok']).chat({ tools });
    expect((await chat.send('Echo').result).calls.map(({ output }) => output)).toEqual([input]);
  });

  describe('approval', () => {
    const TOOLS = [
      { ...listed('erase'), annotations: { destructiveHint: true } },
      { ...listed('read'), annotations: { readOnlyHint: true } },
      listed('plain'),
      { ...listed('write'), annotations: { readOnlyHint: false } },
      { ...listed('titled'), annotations: { title: 'Titled', idempotentHint: true } },
      { ...listed('append'), annotations: { destructiveHint: false } },
      { ...listed('both'), annotations: { readOnlyHint: true, destructiveHint: true } },
    ];

    it.each([
      [undefined, 'erase plain write titled both'],
      [false, ''],
      [true, 'erase read plain write titled append both'],
      [({ annotations }) => !annotations?.readOnlyHint, 'erase plain write titled append'],
      [async ({ name }) => (name === 'plain' ? false : undefined), 'erase write titled both'],
    ])('follows the option %s', async (needsApproval, expected) => {
      const tools = Object.values(await mcpTools(await serving(TOOLS), { needsApproval }));
      expect(TOOLS.flatMap(({ name }, at) => (tools[at].needsApproval ? name : [])).join(' ')).toBe(expected);
      expect(tools.map((tool) => tool.annotations)).toEqual(TOOLS.map((tool) => tool.annotations));
    });

    it('keeps a destructive call from the server until it is given', async () => {
      const handler = vi.fn(() => ({ content: [] }));
      const tools = await mcpTools(await serving(TOOLS, handler));
      const chat = scriptedModel([{ calls: [{ name: 'erase' }] }, 'Gone.']).chat({ tools });
      expect((await chat.send('Erase it').result).status).toBe('paused');
      expect(handler).not.toHaveBeenCalled();
      expect((await chat.approve(chat.pending.id).result).text).toBe('Gone.');
      expect(handler).toHaveBeenCalledTimes(1);
    });
  });

  it.each([
    ['fails after a minute of silence', {}, false, 'timed out'],
    ['goes on while it reports progress', {}, true, 'done'],
    ['gets the time that the app gives it', { timeout: 120_000 }, false, 'done'],
    ['ends at a shorter timeout', { timeout: 1000 }, true, 'timed out'],
    ['gets any time under Infinity', { timeout: Infinity }, false, 'done'],
  ])('a call of 90 seconds %s', async (_, options, reports, outcome) => {
    const slow = async ({ params }, extra) => {
      const { notify } = sdk.requestOf(extra);
      for (const progress of [1, 2]) {
        await new Promise((resolve) => setTimeout(resolve, 45_000));
        const { progressToken } = params._meta;
        if (reports) await notify({ method: 'notifications/progress', params: { progressToken, progress } });
      }
      return { content: [{ type: 'text', text: 'done' }] };
    };
    const tools = await mcpTools(await serving([listed('slow')], slow), options);
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const ended = tools.slow.execute({}, context()).catch((error) => error.message);
    await vi.advanceTimersByTimeAsync(90_000);
    expect(await ended).toContain(outcome);
  });

  describe('a tool that must run as a task', () => {
    async function setUp(result) {
      // Only version 1 has a server that runs tasks.
      const taskStore = new InMemoryTaskStore();
      onTestFinished(() => taskStore.cleanup());
      const tasks = { cancel: {}, requests: { tools: { call: {} } } };
      const server = new McpServer(INFO, { capabilities: { tasks }, taskStore });
      server.experimental.tasks.registerToolTask(
        'survey',
        { inputSchema: {}, execution: { taskSupport: 'required' } },
        {
          async createTask(_, { taskStore: store }) {
            const task = await store.createTask({ pollInterval: 5 });
            if (result) setTimeout(() => store.storeTaskResult(task.taskId, 'completed', result), 10);
            return { task };
          },
        },
      );
      return { survey: (await mcpTools(await connect(server))).survey, taskStore };
    }

    it('gives its result', async () => {
      const { survey } = await setUp({ content: [{ type: 'text', text: 'Surveyed' }] });
      expect(await survey.execute({}, context())).toBe('Surveyed');
    });

    it('is cancelled on the server by an abort', async () => {
      const { survey, taskStore } = await setUp();
      const controller = new AbortController();
      const ended = survey.execute({}, context(controller.signal));
      controller.abort(new Error('Stopped'));
      await expect(ended).rejects.toThrow('Stopped');
      await vi.waitFor(() => expect(taskStore.getAllTasks()).toMatchObject([{ status: 'cancelled' }]));
    });
  });

  it('waits only once for a list that does not come', async () => {
    const list = vi.fn(() => new Promise(() => {}));
    await expect(mcpTools(await connect(bareServer(list)), { timeout: 5 })).rejects.toThrow('timed out');
    expect(list).toHaveBeenCalledOnce();
  });

  it('refuses an unknown option, and names the right one', async () => {
    const refusal = { code: 'invalid-option', message: expect.stringContaining('`timeout`') };
    await expect(mcpTools(await serving([]), { timeoutMs: 5 })).rejects.toMatchObject(refusal);
  });

  const text = (text) => ({ type: 'text', text });
  const protocolError = () => {
    throw new Error('Server broke');
  };

  it.each([
    [
      'an error result',
      () => ({ isError: true, content: [text('No such port')] }),
      'Error: No such port',
      'tool-failed',
    ],
    ['a protocol error', protocolError, expect.stringContaining('Server broke'), 'tool-failed'],
    [
      'structured content alone',
      () => ({ content: [], structuredContent: { metres: 1.5 } }),
      '{"metres":1.5}',
      undefined,
    ],
    [
      'mixed content',
      () => ({
        content: [
          text('Chart:'),
          { type: 'image', data: 'AAAA', mimeType: 'image/png' },
          { type: 'resource', resource: { uri: 'notes://1', text: 'Calm sea' } },
          { type: 'resource_link', name: 'log', uri: 'notes://2' },
        ],
      }),
      'Chart:\n[image: image/png]\nCalm sea\n[resource_link: log, notes://2]',
      undefined,
    ],
  ])('gives the model %s', async (_, handler, content, code) => {
    const client = await connect(bareServer(() => ({ tools: [harmless('tide')] }), handler));
    const chat = scriptedModel([{ calls: [{ name: 'tide' }] }, 'ok']).chat({ tools: await mcpTools(client) });
    const { calls } = await chat.send('Tide?').result;
    expect([results(chat)[0], calls[0].error?.code]).toEqual([content, code]);
  });

  const DATA = { sailings: [9, 14], port: 'Pula' };
  const JSON_TEXT = JSON.stringify(DATA);
  const blob = (bytes, mimeType) => ({
    type: 'resource',
    resource: { uri: 'files://1', mimeType, blob: Buffer.from(bytes).toString('base64') },
  });
  const meantFor = (...audience) => ({ ...text(`For ${audience}`), annotations: { audience } });

  it.each([
    ['text beside data', [text('Found two sailings.')], DATA, `Found two sailings.\n${JSON_TEXT}`],
    [
      'data that is repeated in another order',
      [text('{"port": "Pula", "sailings": [9, 14]}')],
      DATA,
      '{"port": "Pula", "sailings": [9, 14]}',
    ],
    ['data that is repeated within a text', [text(`Found: ${JSON_TEXT}`)], DATA, `Found: ${JSON_TEXT}`],
    ['a wrapped text', [text('Calm')], { result: 'Calm' }, 'Calm'],
    ['a wrapped list', [text('9'), text('14')], { result: [9, 14] }, '9\n14'],
    [
      'text in a blob',
      [blob('Čakovec,3', 'text/csv'), blob('{}', 'application/json'), blob('Calm')],
      undefined,
      'Čakovec,3\n{}\nCalm',
    ],
    [
      'a binary blob',
      [blob([0, 1, 2]), blob('%PDF', 'application/pdf')],
      undefined,
      '[resource: files://1]\n[resource: files://1]',
    ],
    [
      'a link',
      [{ type: 'resource_link', uri: 'files://2', name: 'Log', description: 'Of May.' }],
      undefined,
      '[resource_link: Log, files://2] Of May.',
    ],
    ['content by audience', [meantFor('user'), meantFor('user', 'assistant')], undefined, 'For user,assistant'],
    ['content for the user alone', [meantFor('user')], undefined, '[The result is for the user alone.]'],
  ])('gives the model what it should see of %s', async (_, content, structuredContent, expected) => {
    const { tide } = await mcpTools(await serving([listed('tide')], () => ({ content, structuredContent })));
    expect(await tide.execute({}, context())).toBe(expected);
  });

  it("gives the model an error's data beside its text", async () => {
    const failing = () => ({ isError: true, content: [text('Full.')], structuredContent: { next: 14 } });
    const { tide } = await mcpTools(await serving([listed('tide')], failing));
    await expect(tide.execute({}, context())).rejects.toThrow('Full.\n{"next":14}');
  });

  it('cancels the request on the server when the run is aborted', async () => {
    const controller = new AbortController();
    let serverSignal;
    const hang = (_, extra) => {
      serverSignal = sdk.requestOf(extra).signal;
      controller.abort();
      return new Promise(() => {});
    };
    const client = await connect(bareServer(() => ({ tools: [harmless('tide')] }), hang));
    const chat = scriptedModel([{ calls: [{ name: 'tide' }] }]).chat({ tools: await mcpTools(client) });
    expect((await chat.send('Tide?', { signal: controller.signal }).result).status).toBe('aborted');
    await vi.waitFor(() => expect(serverSignal.aborted).toBe(true));
  });
});
