// Package process runs programs that must not outlive fano, such as a private server.
package process

import (
	"os"
	"os/exec"
	"strings"
)

// A Child is a child that ends, with all its own children, when this
// process does, even by SIGKILL. Each system has its own Start.
type Child struct {
	// Exited is closed when the child has ended.
	Exited chan struct{}
	// Stop ends the child and its children, and waits for it.
	Stop func()
}

func watch(command *exec.Cmd) *Child {
	p := &Child{Exited: make(chan struct{})}
	go func() {
		_ = command.Wait() // the server's log says more than its exit status
		close(p.Exited)
	}()
	return p
}

func (p *Child) hasExited() bool {
	select {
	case <-p.Exited:
		return true
	default:
		return false
	}
}

// LastLine returns the end of a log, which is where a program says why it failed.
func LastLine(path string) string {
	text, _ := os.ReadFile(path)
	log := strings.TrimSpace(string(text))
	return log[strings.LastIndexByte(log, '\n')+1:]
}
