package runner

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"

	"tracker/runner/engine"
	"tracker/runner/lanes"
	"tracker/runner/problem"
	"tracker/runner/record"
)

// identity is the hash of all that decides the records of a group's runs, but for η and β.
type identity [sha256.Size]byte

func (g *group) identity(revision [sha256.Size]byte) identity {
	settings := g.Settings
	settings.EvaluateEvery = g.schedule.evaluateEvery
	return sha256.Sum256(fmt.Appendf(nil, "%s %q %x %s %d %d %t", g.problem.Record.Key, g.Method.Name, revision,
		settings.JSON(), g.spec.Seed, g.schedule.steps, g.schedule.distanceAlways))
}

func (id identity) key(r run) record.Key {
	text := append(make([]byte, 0, len(id)+16), id[:]...)
	for _, typed := range []float64{r.typedEta, r.typedBeta} {
		bits := math.Float64bits(canonical(typed))
		if typed == 0 {
			bits = 0 // of either sign
		}
		text = binary.LittleEndian.AppendUint64(text, bits)
	}
	hash := sha256.Sum256(text)
	return record.Key(hash[:])
}

// revisions remembers engine.Revision by all that it depends on.
type revisions map[string][sha256.Size]byte

func (known revisions) of(p *problem.Problem, spec engine.Spec, k *lanes.Kernels) [sha256.Size]byte {
	kind := fmt.Sprint(p.Model, p.L2 > 0, p.L1 > 0, p.Data != nil && p.Data.Train.Sparse(),
		spec.Method.Name, spec.Joint, spec.Unturned, spec.Sampling, spec.Shared.Batch > 1, spec.Shared.Parameters)
	if p.Bowl != nil {
		kind += fmt.Sprint(p.Bowl.Noise)
	}
	if _, has := known[kind]; !has {
		known[kind] = engine.Revision(p, spec, k)
	}
	return known[kind]
}
