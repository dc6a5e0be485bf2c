package runner

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"

	"fano/runner/trace"
)

// Version names this build of fano and its commit, as each manifest records it.
func Version() string {
	build, ok := debug.ReadBuildInfo()
	if !ok {
		return "(devel)"
	}
	for _, setting := range build.Settings {
		if setting.Key == "vcs.revision" {
			return build.Main.Version + ", commit " + setting.Value
		}
	}
	return cmp.Or(build.Main.Version, "(devel)")
}

var (
	cpuName = regexp.MustCompile(`(?m)^model name\s*:\s*(.+)$`)
	gpuName = regexp.MustCompile(`(?m)^Model:\s*(.+)$`)
)

// thisMachine describes the hardware. Only Linux names the CPU and NVIDIA GPUs.
func thisMachine() trace.Hardware {
	hardware := trace.Hardware{
		System: runtime.GOOS + "/" + runtime.GOARCH, Cores: runtime.NumCPU(),
		CPU: firstMatch(cpuName, "/proc/cpuinfo"), GPUs: []string{},
	}
	gpus, _ := filepath.Glob("/proc/driver/nvidia/gpus/*/information")
	for _, gpu := range gpus {
		hardware.GPUs = append(hardware.GPUs, firstMatch(gpuName, gpu))
	}
	return hardware
}

func firstMatch(pattern *regexp.Regexp, path string) string {
	text, _ := os.ReadFile(path)
	if match := pattern.FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return ""
}
