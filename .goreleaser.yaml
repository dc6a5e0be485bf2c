# "go run ./dev release" fills .tools/release and then runs GoReleaser.
version: 2
project_name: fano

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w] # Go itself records the version and the commit
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README.md
      - models.yaml
      - docs/*
      - scripts/slurm.sh
      - {src: .tools/release/completions/*, dst: completions}
      - {src: .tools/release/THIRD_PARTY_LICENSES.txt, strip_parent: true}

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
