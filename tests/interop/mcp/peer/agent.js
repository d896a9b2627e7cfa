// agent.js VERSION COMMAND...: follows a finding to its source line, as a coding agent would.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [version, command, ...args] = process.argv.slice(2);
const options = version >= "2026"
  ? { versionNegotiation: { mode: { pin: version } } }
  : { supportedProtocolVersions: [version] };
const client = new Client({ name: "spanfire-test", version: "1" }, options);
await client.connect(new StdioClientTransport({ command, args }));
console.log("version", client.getNegotiatedProtocolVersion());

async function ask(name, input) {
  const result = await client.callTool({ name, arguments: input });
  if (result.isError) throw new Error(`${name}: ${result.content[0].text}`);
  return result.structuredContent;
}

const [finding] = (await ask("explain", {})).findings;
const { lines } = await ask("lines", { function: finding.function, flags: finding.selection });
console.log("cause", finding.function, lines[0].line, lines[0].text);
console.log("verdict", (await ask("diff", { flags: finding.diff })).verdict);

// Each tool must answer when it is given only what its schema requires.
const known = { function: finding.function, query: "SELECT count(*) FROM span" };
const { tools } = await client.listTools();
for (const { name, inputSchema } of tools)
  await ask(name, Object.fromEntries(inputSchema.required.map((key) => [key, known[key]])));
console.log("tools", tools.length);
await client.close();
