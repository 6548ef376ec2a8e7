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

// identifier works out identities. It keeps the part that a family's groups mostly share.
type identifier struct {
	kernels   *lanes.Kernels
	revisions map[record.Key][sha256.Size]byte // by a hash of all that one depends on

	family        *family
	evaluateEvery int64
	shared        []byte
}

func (n *identifier) of(g *group) identity {
	if g.family != n.family || g.schedule.evaluateEvery != n.evaluateEvery {
		n.family, n.evaluateEvery = g.family, g.schedule.evaluateEvery
		settings := g.Settings
		settings.EvaluateEvery = n.evaluateEvery
		n.shared = fmt.Appendf(n.shared[:0], "%s %q %x %s", g.problem.Record.Key, g.Method.Name, n.revision(g.problem.Problem, g.unseeded), settings.JSON())
	}
	text := fmt.Appendf(n.shared, " %d %d %t", g.spec.Seed, g.schedule.steps, g.schedule.distanceAlways)
	n.shared = text[:len(n.shared)]
	return sha256.Sum256(text)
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

// revision remembers engine.Revision.
func (n *identifier) revision(p *problem.Problem, spec engine.Spec) [sha256.Size]byte {
	const mostRemembered = 1 << 17
	kind := fmt.Append(nil, p.Model, p.L2 > 0, p.L1 > 0, p.Data != nil && p.Data.Train.Sparse(),
		spec.Method.Name, spec.Joint, spec.Unturned, spec.Sampling, spec.Shared.Batch > 1, spec.Shared.Parameters)
	if p.Bowl != nil {
		kind = fmt.Append(kind, p.Bowl.Noise)
	}
	hash := sha256.Sum256(kind)
	key := record.Key(hash[:])
	if _, has := n.revisions[key]; !has {
		if n.revisions == nil || len(n.revisions) == mostRemembered {
			n.revisions = map[record.Key][sha256.Size]byte{}
		}
		n.revisions[key] = engine.Revision(p, spec, n.kernels)
	}
	return n.revisions[key]
}
