package runner

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"

	"tracker/runner/record"
)

// identity is the hash of all that decides the records of a group's runs, but for η and β.
type identity [sha256.Size]byte

// identifier works out identities. It keeps the part that a family's groups mostly share.
type identifier struct {
	family        *family
	evaluateEvery int64
	shared        []byte
}

func (n *identifier) of(g *group, seed int64) identity {
	if g.family != n.family || g.schedule.evaluateEvery != n.evaluateEvery {
		n.family, n.evaluateEvery = g.family, g.schedule.evaluateEvery
		settings := g.Settings
		settings.EvaluateEvery = n.evaluateEvery
		n.shared = fmt.Appendf(n.shared[:0], "%d %s %q %x %s",
			record.Numerics, g.problem.Record.Key, g.Method.Name, g.Method.Revision(), settings.JSON())
	}
	text := fmt.Appendf(n.shared, " %d %d %t", seed, g.schedule.steps, g.schedule.distanceAlways)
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
