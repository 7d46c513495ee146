// Calls every tool through an official MCP client, which validates each result against the tool's
// output schema, and prints the structured results. The argument is the package: `sdk` speaks the
// older revisions, and `client` is held to 2026-07-28.
const isOlder = process.argv[2] === "sdk";
const { Client } = await import(isOlder ? "@modelcontextprotocol/sdk/client/index.js" : "@modelcontextprotocol/client");
const { StdioClientTransport } = await import(
  isOlder ? "@modelcontextprotocol/sdk/client/stdio.js" : "@modelcontextprotocol/client/stdio"
);

const options = isOlder ? {} : { versionNegotiation: { mode: { pin: "2026-07-28" } } };
const client = new Client({ name: "prwatch-tests", version: "1" }, options);
await client.connect(new StdioClientTransport({ command: "prwatch", args: ["mcp"], env: process.env }));
const inputs = { pr_show: { pr: "app#4" }, pr_wait: { seconds: 1 } };
const results = {};
for (const { name } of (await client.listTools()).tools) {
  results[name] = (await client.callTool({ name, arguments: inputs[name] ?? {} })).structuredContent;
}
await client.close();
console.log(JSON.stringify(results));
