site_name: acp_schema
theme:
  name: readthedocs
  highlightjs: false
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
markdown_extensions:
  - md_in_html
  - pymdownx.snippets:
      base_path: !relative $config_dir
      check_paths: true
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            filters: ["!^_"]
            group_by_category: false
            heading_level: 2
            line_length: 80
            members_order: [__all__, source]
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: true
            show_labels: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
nav:
  - Getting started: index.md
  - Agents: agents.md
  - Clients: clients.md
  - Transcripts: transcripts.md
  - Transports: transports.md
  - Testing: testing.md
  - Versions and features: features.md
  - Initialization: initialization.md
  - The system prompt: system-prompt.md
  - Leniency and errors: leniency.md
  - Extensions and proxies: extensions.md
  - Hooks: hooks.md
  - The sans-IO connection: connection.md
  - Limits and promises: limits.md
  - The command line: command-line.md
  - Performance: performance.md
  - Coming from the official SDK: official-sdk.md
  - Reference:
      - The API: reference/api.md
      - v1, stable: reference/v1.md
      - v1, every flag: reference/v1.unstable.md
      - v2, stable: reference/v2.md
      - v2, every flag: reference/v2.unstable.md
  - For maintainers: maintainers.md
