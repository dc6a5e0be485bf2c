# The models that fano knows by name. docs/models.md describes the keys, and
# --config names another file. Any installed Ollama tag or GGUF file works too.
# Sizes are approximate. The f16 entries are the ones to give "models quantize".
default: qwen3-8b

models:
  # Qwen3: the paper's two models
  - {name: qwen3-8b, tag: "qwen3:8b", quantization: q4_K_M, gigabytes: 5.2, window: 40960, paper: qwen3-8b}
  - {name: qwen3-8b-q8_0, tag: "qwen3:8b-q8_0", quantization: q8_0, gigabytes: 8.9, window: 40960, paper: qwen3-8b}
  - {name: qwen3-8b-f16, tag: "qwen3:8b-fp16", quantization: f16, gigabytes: 16, window: 40960, paper: qwen3-8b}
  - {name: qwen3-14b, tag: "qwen3:14b", quantization: q4_K_M, gigabytes: 9.3, window: 40960, paper: qwen3-14b}
  - {name: qwen3-14b-q8_0, tag: "qwen3:14b-q8_0", quantization: q8_0, gigabytes: 16, window: 40960, paper: qwen3-14b}
  - {name: qwen3-14b-f16, tag: "qwen3:14b-fp16", quantization: f16, gigabytes: 30, window: 40960, paper: qwen3-14b}

  # Qwen3: other sizes. The short tag qwen3:4b is a later model that always thinks.
  - {name: qwen3-0.6b, tag: "qwen3:0.6b", quantization: q4_K_M, gigabytes: 0.5, window: 40960}
  - {name: qwen3-0.6b-q8_0, tag: "qwen3:0.6b-q8_0", quantization: q8_0, gigabytes: 0.8, window: 40960}
  - {name: qwen3-0.6b-f16, tag: "qwen3:0.6b-fp16", quantization: f16, gigabytes: 1.5, window: 40960}
  - {name: qwen3-1.7b, tag: "qwen3:1.7b", quantization: q4_K_M, gigabytes: 1.4, window: 40960}
  - {name: qwen3-1.7b-q8_0, tag: "qwen3:1.7b-q8_0", quantization: q8_0, gigabytes: 2.2, window: 40960}
  - {name: qwen3-1.7b-f16, tag: "qwen3:1.7b-fp16", quantization: f16, gigabytes: 4.1, window: 40960}
  - {name: qwen3-4b, tag: "qwen3:4b-q4_K_M", quantization: q4_K_M, gigabytes: 2.6, window: 40960}
  - {name: qwen3-4b-q8_0, tag: "qwen3:4b-q8_0", quantization: q8_0, gigabytes: 4.4, window: 40960}
  - {name: qwen3-4b-f16, tag: "qwen3:4b-fp16", quantization: f16, gigabytes: 8.1, window: 40960}
  - {name: qwen3-32b, tag: "qwen3:32b", quantization: q4_K_M, gigabytes: 20, window: 40960}
  - {name: qwen3-32b-q8_0, tag: "qwen3:32b-q8_0", quantization: q8_0, gigabytes: 35, window: 40960}
  - {name: qwen3-32b-f16, tag: "qwen3:32b-fp16", quantization: f16, gigabytes: 66, window: 40960}

  # Qwen3.5, Gemma 4 and gpt-oss: the tags and windows that Ollama 0.40.4's source and manual
  # name. "models list" has the rest once one is installed. gpt-oss always thinks.
  - {name: qwen3.5-2b, tag: "qwen3.5:2b"}
  - {name: qwen3.5-9b, tag: "qwen3.5:9b"}
  - {name: qwen3.5-27b, tag: "qwen3.5:27b"}
  - {name: qwen3.5-35b, tag: "qwen3.5:35b"}
  - {name: gemma4-e2b, tag: "gemma4:e2b", gigabytes: 7.2}
  - {name: gemma4-e4b, tag: "gemma4:e4b"}
  - {name: gemma4-12b, tag: "gemma4:12b"}
  - {name: gemma4-26b, tag: "gemma4:26b"}
  - {name: gemma4-31b, tag: "gemma4:31b", window: 262144}
  - {name: gpt-oss-20b, tag: "gpt-oss:20b", window: 131072}
  - {name: gpt-oss-120b, tag: "gpt-oss:120b", window: 131072}

  # Gemma 3
  - {name: gemma3-1b, tag: "gemma3:1b", quantization: q4_K_M, gigabytes: 0.8, window: 32768}
  - {name: gemma3-1b-q8_0, tag: "gemma3:1b-it-q8_0", quantization: q8_0, gigabytes: 1.1, window: 32768}
  - {name: gemma3-1b-f16, tag: "gemma3:1b-it-fp16", quantization: f16, gigabytes: 2, window: 32768}
  - {name: gemma3-4b, tag: "gemma3:4b", quantization: q4_K_M, gigabytes: 3.3, window: 131072}
  - {name: gemma3-4b-q8_0, tag: "gemma3:4b-it-q8_0", quantization: q8_0, gigabytes: 5, window: 131072}
  - {name: gemma3-4b-f16, tag: "gemma3:4b-it-fp16", quantization: f16, gigabytes: 8.6, window: 131072}
  - {name: gemma3-12b, tag: "gemma3:12b", quantization: q4_K_M, gigabytes: 8.1, window: 131072}
  - {name: gemma3-12b-q8_0, tag: "gemma3:12b-it-q8_0", quantization: q8_0, gigabytes: 13, window: 131072}
  - {name: gemma3-12b-f16, tag: "gemma3:12b-it-fp16", quantization: f16, gigabytes: 24, window: 131072}
  - {name: gemma3-27b, tag: "gemma3:27b", quantization: q4_K_M, gigabytes: 17, window: 131072}
  - {name: gemma3-27b-q8_0, tag: "gemma3:27b-it-q8_0", quantization: q8_0, gigabytes: 30, window: 131072}
  - {name: gemma3-27b-f16, tag: "gemma3:27b-it-fp16", quantization: f16, gigabytes: 55, window: 131072}

  # Llama 3
  - {name: llama3.2-3b, tag: "llama3.2:3b", quantization: q4_K_M, gigabytes: 2, window: 131072}
  - {name: llama3.2-3b-q8_0, tag: "llama3.2:3b-instruct-q8_0", quantization: q8_0, gigabytes: 3.4, window: 131072}
  - {name: llama3.2-3b-f16, tag: "llama3.2:3b-instruct-fp16", quantization: f16, gigabytes: 6.4, window: 131072}
  - {name: llama3.1-8b, tag: "llama3.1:8b", quantization: q4_K_M, gigabytes: 4.9, window: 131072}
  - {name: llama3.1-8b-q8_0, tag: "llama3.1:8b-instruct-q8_0", quantization: q8_0, gigabytes: 8.5, window: 131072}
  - {name: llama3.1-8b-f16, tag: "llama3.1:8b-instruct-fp16", quantization: f16, gigabytes: 16, window: 131072}
  - {name: llama3.3-70b, tag: "llama3.3:70b", quantization: q4_K_M, gigabytes: 43, window: 131072}
  - {name: llama3.3-70b-q8_0, tag: "llama3.3:70b-instruct-q8_0", quantization: q8_0, gigabytes: 75, window: 131072}
  - {name: llama3.3-70b-f16, tag: "llama3.3:70b-instruct-fp16", quantization: f16, gigabytes: 141, window: 131072}

  # SmolLM3: the smallest here that can think
  - name: smollm3-3b
    quantization: q4_K_M
    gigabytes: 1.92
    window: 65536
    hub:
      repo: ggml-org/SmolLM3-3B-GGUF
      commit: 4965cb60b150737b68a0408c36aeefb65078f894
      files:
        - {name: SmolLM3-Q4_K_M.gguf, sha256: 8334b850b7bd46238c16b0c550df2138f0889bf433809008cc17a8b05761863e}
  - name: smollm3-3b-f16
    quantization: f16
    gigabytes: 6.16
    window: 65536
    hub:
      repo: ggml-org/SmolLM3-3B-GGUF
      commit: 4965cb60b150737b68a0408c36aeefb65078f894
      files:
        - {name: SmolLM3-f16.gguf, sha256: 8e6ad54cf7426bd8318df06597357deef1bd758e27fbed2ed87ef39ed96e6f74}

  # SmolLM2: small enough for a CPU, for the demonstration and the tests
  - name: smollm2-135m
    tag: "smollm2:135m-instruct-fp16"
    quantization: f16
    gigabytes: 0.27
    window: 8192
    template: chatml
    hub: &smollm2-135m
      repo: HuggingFaceTB/SmolLM2-135M-Instruct
      commit: 12fd25f77366fa6b3b4b768ec3050bf629380bac
      files:
        - {name: model.safetensors, sha256: 5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c}
        - {name: config.json, sha256: 8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a}
        - &generation {name: generation_config.json, sha256: 87b916edaaab66b3899b9d0dd0752727dff6666686da0504d89ae0a6e055a013}
        - &tokenizer {name: tokenizer.json, sha256: 9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c}
        - &tokenizer-config {name: tokenizer_config.json, sha256: 4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df}
        - &special-tokens {name: special_tokens_map.json, sha256: 2b7379f3ae813529281a5c602bc5a11c1d4e0a99107aaa597fe936c1e813ca52}
  - name: smollm2-135m-q8_0
    tag: "smollm2:135m-instruct-q8_0"
    quantization: q8_0
    gigabytes: 0.14
    window: 8192
    template: chatml
    hub: *smollm2-135m
  - name: smollm2-360m
    tag: "smollm2:360m-instruct-fp16"
    quantization: f16
    gigabytes: 0.73
    window: 8192
    template: chatml
    hub: &smollm2-360m
      repo: HuggingFaceTB/SmolLM2-360M-Instruct
      commit: a10cc1512eabd3dde888204e902eca88bddb4951
      files:
        - {name: model.safetensors, sha256: e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e}
        - {name: config.json, sha256: 224f72354f10d617a359cc82ad15a3c96e866b9b2ffadb81997eeea9e88e22ee}
        - *generation
        - *tokenizer
        - *tokenizer-config
        - *special-tokens
  - name: smollm2-360m-q8_0
    tag: "smollm2:360m-instruct-q8_0"
    quantization: q8_0
    gigabytes: 0.39
    window: 8192
    template: chatml
    hub: *smollm2-360m
  - name: smollm2-1.7b
    tag: "smollm2:1.7b-instruct-fp16"
    quantization: f16
    gigabytes: 3.42
    window: 8192
    template: chatml
    hub: &smollm2-1_7b
      repo: HuggingFaceTB/SmolLM2-1.7B-Instruct
      commit: 31b70e2e869a7173562077fd711b654946d38674
      files:
        - {name: model.safetensors, sha256: f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8}
        - {name: config.json, sha256: 994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea}
        - *generation
        - *tokenizer
        - *tokenizer-config
        - *special-tokens
  - name: smollm2-1.7b-q8_0
    tag: "smollm2:1.7b-instruct-q8_0"
    quantization: q8_0
    gigabytes: 1.82
    window: 8192
    template: chatml
    hub: *smollm2-1_7b
