package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"tracker/runner/support/testkit"
)

const slurmConf = `ClusterName=test
SlurmctldHost=%[1]s(127.0.0.1)
SlurmctldPort=%[3]d
SlurmdPort=%[4]d
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=%[2]s/munge.socket
StateSaveLocation=%[2]s/state
SlurmdSpoolDir=%[2]s/spool
SlurmctldPidFile=%[2]s/slurmctld.pid
SlurmdPidFile=%[2]s/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
ReturnToService=2
MaxArraySize=10
NodeName=%[1]s NodeAddr=127.0.0.1 CPUs=4
PartitionName=main Nodes=ALL Default=YES State=UP
PartitionName=unseen Nodes=ALL Hidden=YES State=DOWN
`

// startCluster runs a one-node Slurm cluster on loopback until the test ends, and points Slurm's commands at it.
func startCluster(t *testing.T) {
	for _, program := range []string{"munged", "slurmctld", "slurmd", "sbatch"} {
		testkit.Program(t, program)
	}
	if os.Geteuid() != 0 {
		testkit.Lack(t, "needs root to start a Slurm cluster")
	}
	// munged wants a socket that all can reach, which one in t.TempDir is not.
	dir, err := os.MkdirTemp("", "slurm")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	in := func(name string) string { return filepath.Join(dir, name) }
	host, _ := os.Hostname()
	host, _, _ = strings.Cut(host, ".")
	if err := os.Chmod(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(in("munge.key"), []byte(rand.Text()+rand.Text()), 0o600); err != nil {
		t.Fatal(err)
	}
	ports := freePorts(t, 2)
	writeFile(t, dir, "slurm.conf", fmt.Sprintf(slurmConf, host, dir, ports[0], ports[1]))
	t.Setenv("SLURM_CONF", in("slurm.conf"))

	startDaemon(t, "munged", "--foreground", "--key-file", in("munge.key"), "--socket", in("munge.socket"),
		"--pid-file", in("munged.pid"), "--seed-file", in("munged.seed"))
	await(t, "munged listens", func() bool { _, err := os.Stat(in("munge.socket")); return err == nil })
	startDaemon(t, "slurmctld", "-D")
	startDaemon(t, "slurmd", "-D")
	await(t, "the node is idle", func() bool {
		state, _ := process("sinfo", "--partition=main", "--noheader", "--format=%t").Output()
		return string(state) == "idle\n"
	})
	t.Cleanup(func() {
		askSlurm(t, "scancel", "--user=root")
		awaitEmptyQueue(t)
	})
}

func freePorts(t *testing.T, count int) (ports []int) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

func startDaemon(t *testing.T, name string, args ...string) {
	var log bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stdout = &log
	cmd.Stderr = &log
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		defer time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
		if t.Failed() {
			t.Logf("%s said:\n%s", name, &log)
		}
	})
}

func askSlurm(t *testing.T, name string, args ...string) string {
	t.Helper()
	printed, err := process(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, printed)
	}
	return string(printed)
}

func awaitEmptyQueue(t *testing.T) {
	t.Helper()
	await(t, "the queue is empty", func() bool { return askSlurm(t, "squeue", "--noheader") == "" })
}
