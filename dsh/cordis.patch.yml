- insert:
    - id: mcp-prwatch
      name: "@deepseek-ai/dsh-mcp-client"
      config:
        serverName: prwatch
        transport: stdio
        command: prwatch
        args: [mcp]
        # `pr_wait` may take an hour.
        toolCallTimeoutMs: 3660000
        # The harness withholds variables that look like secrets, and `gh` may need these.
        # An undefined value fails to load, and `gh` takes an empty one as unset.
        env:
          GH_TOKEN: !!js process.env.GH_TOKEN ?? ''
          GITHUB_TOKEN: !!js process.env.GITHUB_TOKEN ?? ''
          GH_ENTERPRISE_TOKEN: !!js process.env.GH_ENTERPRISE_TOKEN ?? ''
          GITHUB_ENTERPRISE_TOKEN: !!js process.env.GITHUB_ENTERPRISE_TOKEN ?? ''
