//go:build unix

package process

import (
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// The guard's standard input closes when this process dies, however it dies.
const guardScript = `read -r _; kill -s KILL -- "-$1"; rm -rf -- "$2"`

// Start puts the child in a process group of its own, which also keeps the
// terminal's Ctrl-C from it, and leaves a guard that ends the group and removes
// the scratch folder if this process cannot.
func Start(command *exec.Cmd, scratch string) (*Child, error) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		return nil, err
	}
	group := command.Process.Pid
	p := watch(command)
	endGroup := func() {
		_ = syscall.Kill(-group, syscall.SIGTERM)
		select {
		case <-p.Exited:
		case <-time.After(3 * time.Second):
		}
		_ = syscall.Kill(-group, syscall.SIGKILL)
		<-p.Exited
	}

	guard := exec.Command("/bin/sh", "-c", guardScript, "fano-guard", strconv.Itoa(group), scratch)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err := guard.StdinPipe() // held open by guard until Wait
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		endGroup()
		return nil, err
	}
	p.Stop = func() {
		endGroup()
		_ = guard.Process.Kill()
		_ = guard.Wait()
	}
	return p, nil
}
