package db

import (
	"database/sql"
	"fmt"

	"tracker/db/chunk"
	"tracker/runner/record"
)

// packed is a row of the table chunks.
type packed struct {
	metric        string
	first, last   int64
	outline, data []byte
}

// outlineFrom is the length from which a chunk is worth an outline.
const outlineFrom = 256

// packer encodes chunks into one buffer.
type packer struct {
	buffer  []byte
	encoder chunk.Encoder
	outline chunk.Points
}

// pack appends the rows that hold c, which may be of any length.
func (p *packer) pack(rows []packed, c record.Chunk) ([]packed, error) {
	if len(c.Ticks) != len(c.Values) {
		return nil, fmt.Errorf("a chunk of %s has %d ticks for %d values", c.Metric, len(c.Ticks), len(c.Values))
	}
	whole := chunk.Points{Ticks: c.Ticks, Values: c.Values}
	for from := 0; from < len(c.Ticks); from += record.ChunkLength {
		to := min(from+record.ChunkLength, len(c.Ticks))
		row := packed{metric: c.Metric, first: c.Ticks[from].Iteration, last: c.Ticks[to-1].Iteration}
		row.data = p.encode(&p.encoder, whole.Slice(from, to))
		if to-from >= outlineFrom {
			p.outline = p.outline.Slice(0, 0)
			p.outline.AppendOutline(whole.Slice(from, to))
			row.outline = p.encode(new(chunk.Encoder), p.outline)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (p *packer) encode(encoder *chunk.Encoder, points chunk.Points) []byte {
	from := len(p.buffer)
	p.buffer = encoder.Append(p.buffer, points)
	return p.buffer[from:]
}

const chunkColumns = "metric, first_iteration, last_iteration, outline, data"

func newChunkInserter(tx *sql.Tx) *inserter {
	return newInserter(tx, "chunks", "run_id, "+chunkColumns)
}

func addChunk(in *inserter, runID int64, c packed) error {
	return in.add(runID, c.metric, c.first, c.last, c.outline, c.data)
}
