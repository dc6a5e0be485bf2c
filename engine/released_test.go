package engine_test

import (
	"time"

	"fano/engine"
)

// apidiff does not follow a type that is forwarded to another package. These are the members
// that such types had in the last release, so that losing one fails to compile.
var (
	_ = engine.ServerOptions{Spare: true, Installing: true, Patience: time.Second, Notify: func(string) {}}
	_ = engine.ServerInfo{Host: "", Version: "", Settings: map[string]string{}}
	_ = engine.ModelInfo{
		Name: "", Tag: "", Paper: "", Weights: "", Template: "", System: "", Defaults: "", Architecture: "", Quantization: "",
		Parameters: int64(0), Bytes: int64(0), Window: int(0), CanThink: true,
	} == engine.ModelInfo{}
	_ = engine.Workload{Calls: int(0), Most: int(0), Asides: true} == engine.Workload{}
	_ = engine.Placement{Window: int(0), Bytes: int64(0), GPUBytes: int64(0)} == engine.Placement{}
	_ = engine.Request{
		Messages: []engine.Message{{Role: "", Content: ""}}, Window: int(0), LoopGrace: int(0), OnToken: func() {},
		Sampling: engine.Sampling{Temperature: 0.5, TopP: 0.5, TopK: int(0), MinP: 0.5, Seed: int32(0), MaxTokens: int(0), Think: true, TopLogprobs: int(0)},
	}
	_ = engine.Reply{
		Text: "", Thinking: "", Stop: engine.Stop(""), Logprobs: []engine.Logprob{{Token: "", Value: 0.5}},
		PromptTokens: int(0), CachedTokens: new(int), OutputTokens: int(0), Load: time.Second, Prefill: time.Second, Decode: time.Second,
	}
	_ = engine.Catalog{Default: "", Models: []engine.Entry{{
		Name: "", Tag: "", Path: "", Template: "", Quantization: "", Gigabytes: 0.5, Window: int(0), Paper: "",
		Hub: &engine.HubSource{Repo: "", Commit: "", Files: []engine.HubFile{{Name: "", SHA256: ""}}},
	}}}
	_ = engine.Installed{Tag: "", Bytes: int64(0), Quantization: "", Window: int(0)}
	_ = engine.Parcel{Name: "", Tag: "", Files: nil, Recipe: engine.Parcel{}.Recipe, TemplateDigest: ""}
	_ = engine.ReadOptions{Name: "", Template: "", Progress: func(string, int64, int64) {}}
	_ = engine.ImportOptions{Catalog: &engine.Catalog{}, Replace: true}
	_ = engine.QuantizeOptions{Catalog: &engine.Catalog{}, Folder: "", Progress: nil}

	_ func(engine.Placement) string                                   = engine.Placement.Device
	_ func(engine.Installed, engine.Entry) bool                       = engine.Installed.Is
	_ func(engine.Entry, []engine.Installed) (engine.Installed, bool) = engine.Entry.Among
	_ func(*engine.Catalog, string) (engine.Entry, error)             = (*engine.Catalog).Resolve
	_ func(*engine.Catalog, string, []engine.Installed) string        = (*engine.Catalog).NameOf
)
