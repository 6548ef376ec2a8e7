package kernel

import "tracker/runner/lanes/machine"

// Every arm64 has NEON.
func init() { Available["neon"] = Family{[]func() *Set{portable, neon}, single, machine.NewArm} }
