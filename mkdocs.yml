site_name: dlrand
site_description: Stateless random numbers for tensor frameworks, with the same bits everywhere
site_dir: build/site
use_directory_urls: false # So that the site can be read from a folder, with no server.
exclude_docs: |
  /hooks.py
  /requirements.txt
  __pycache__/
not_in_nav: /source/
hooks: [docs/hooks.py]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # The theme would fetch them from another host.
  features: [navigation.sections, navigation.footer, content.code.copy, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # GitHub's anchors, so that one link serves in both places.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [bindings/python]
          options:
            allow_inspection: false # It reads the source, and needs no build.
            extensions: [docs/hooks.py:FenceExamples]
            docstring_style: null
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            show_bases: false
            show_overloads: false
            show_root_heading: true
            show_source: false

nav:
  - Home: index.md
  - Start:
      - Tutorial: start/tutorial.md
      - Concepts: start/concepts.md
  - Guides:
      - C: guides/c.md
      - Python: guides/python.md
      - PyTorch: guides/pytorch.md
      - Unmodified PyTorch programs: guides/override.md
      - JAX: guides/jax.md
      - Dask: guides/dask.md
      - Elixir: guides/elixir.md
      - Nx: guides/nx.md
      - GPUs: guides/gpus.md
      - Distributions and precision: guides/distributions.md
      - Gradients: guides/gradients.md
      - Sampling tokens: guides/tokens.md
      - Training in low precision: guides/precision.md
      - Secret keys: guides/secrets.md
      - Private training: guides/privacy.md
      - Seeding once: guides/rng.md
      - Checks: guides/checks.md
      - Migrating: guides/migrating.md
      - Embedding: guides/embedding.md
      - Fused kernels: guides/fused-kernels.md
      - In your own build: guides/building.md
      - Troubleshooting: guides/troubleshooting.md
  - Reference:
      - Ops: reference/ops.md
      - Generators: reference/generators.md
      - Ops by generator: reference/support.md
      - Python API: reference/python.md
      - The command: reference/command.md
      - Configuration: reference/configuration.md
      - Glossary: reference/glossary.md
      - Stability: reference/stability.md
  - Specification:
      - The plugin ABI: spec/abi.md
      - "philox: keys and basic ops": spec/streams.md
      - "philox: distributions": spec/scalars.md
      - "philox: rows and selection": spec/rows.md
      - "philox: tokens": spec/tokens.md
      - "philox: exact integer noise": spec/discrete.md
      - "philox: low precision": spec/rounding.md
      - chacha20: spec/chacha20.md
      - threefry, nx and xla: spec/threefry.md
      - mt19937: spec/mt19937.md
      - torch_cuda: spec/torch_cuda.md
      - Stored formats: spec/formats.md
      - Vector files: spec/vectors.md
  - Backends:
      - Writing one: backends/writing.md
      - Certifying: backends/certifying.md
  - Evidence:
      - What has run where: evidence/platforms.md
      - Performance on a CPU: evidence/performance.md
      - Performance on a GPU: evidence/gpu-performance.md
      - Statistics and accuracy: evidence/statistics.md
  - Internals:
      - Layers: internals/layers.md
      - The life of a request: internals/request.md
      - Why it is so: internals/rationale.md
      - Testing: internals/testing.md
      - Adding an op: internals/new-op.md
      - Adding a generator: internals/new-generator.md
      - Adding an instruction set: internals/new-instruction-set.md
