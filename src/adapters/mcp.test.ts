import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, it, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { results } from '../run/testing/harness.js';
import { mcpTools } from './mcp.js';
import { scriptedModel } from './test.js';

const INFO = { name: 'harbour', version: '1.0.0' };

async function connect(server) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client(INFO);
  await Promise.all([client.connect(near), server.connect(far)]);
  onTestFinished(() => client.close());
  return client;
}

function bareServer(list, call = () => ({ content: [] })) {
  const server = new Server(INFO, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => list(params?.cursor));
  server.setRequestHandler(CallToolRequestSchema, call);
  return server;
}

const listed = (name) => ({ name, inputSchema: { type: 'object' } });

it("runs a server's tool in a round trip, and checks the call before the server sees it", async () => {
  const server = new McpServer(INFO);
  const handler = vi.fn(({ port }) => ({ content: [{ type: 'text', text: `High tide in ${port}` }] }));
  server.registerTool('tide', { description: 'Gets the tide.', inputSchema: { port: z.string().min(2) } }, handler);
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
  const client = await connect(bareServer(() => ({ tools: [listed('a')], nextCursor: 'again' })));
  await expect(mcpTools(client)).rejects.toMatchObject({ code: 'invalid-tool' });
});

const text = (text) => ({ type: 'text', text });
const protocolError = () => {
  throw new Error('Server broke');
};

it.each([
  ['an error result', () => ({ isError: true, content: [text('No such port')] }), 'Error: No such port', 'tool-failed'],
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
    'Chart:\n[image: image/png]\nCalm sea\n[resource_link: notes://2]',
    undefined,
  ],
])('gives the model %s', async (_, handler, content, code) => {
  const client = await connect(bareServer(() => ({ tools: [listed('tide')] }), handler));
  const chat = scriptedModel([{ calls: [{ name: 'tide' }] }, 'ok']).chat({ tools: await mcpTools(client) });
  const { calls } = await chat.send('Tide?').result;
  expect([results(chat)[0], calls[0].error?.code]).toEqual([content, code]);
});

it('cancels the request on the server when the run is aborted', async () => {
  const controller = new AbortController();
  let serverSignal;
  const hang = (_, { signal }) => {
    serverSignal = signal;
    controller.abort();
    return new Promise(() => {});
  };
  const client = await connect(bareServer(() => ({ tools: [listed('tide')] }), hang));
  const chat = scriptedModel([{ calls: [{ name: 'tide' }] }]).chat({ tools: await mcpTools(client) });
  expect((await chat.send('Tide?', { signal: controller.signal }).result).status).toBe('aborted');
  await vi.waitFor(() => expect(serverSignal.aborted).toBe(true));
});
