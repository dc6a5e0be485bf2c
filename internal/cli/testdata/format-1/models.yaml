default: ours
models:
  - {name: ours, tag: "ours:v1", quantization: q8_0, gigabytes: 8.9, window: 40960, paper: qwen3-8b}
  - {name: small, tag: "ours:small"}
  - {name: tuned, path: weights/tuned.gguf, template: qwen3, quantization: q5_K_M, gigabytes: 5.7, window: 8192}
  - name: converted
    template: chatml
    quantization: q8_0
    hub:
      repo: example/model
      commit: 0123456789abcdef0123456789abcdef01234567
      files:
        - {name: model.safetensors, sha256: 0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef}
        - {name: config.json, sha256: fedcba9876543210fedcba9876543210fedcba9876543210fedcba9876543210}
