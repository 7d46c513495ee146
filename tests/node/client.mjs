// Calls both tools through the official MCP client, which validates each result against the tool's
// output schema, and prints the structured results.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const client = new Client({ name: "prwatch-tests", version: "1" });
await client.connect(new StdioClientTransport({ command: "prwatch", args: ["mcp"], env: process.env }));
await client.ping();
const results = {};
for (const { name } of (await client.listTools()).tools) {
  results[name] = (await client.callTool({ name, arguments: {} })).structuredContent;
}
await client.close();
console.log(JSON.stringify(results));
