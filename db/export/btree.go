package export

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"math/bits"
)

// This file follows https://www.sqlite.org/fileformat.html, for the index b-trees that hold
// WITHOUT ROWID tables.
const (
	pageSize = 16384
	lockPage = 1<<30/pageSize + 1 // SQLite never uses the page that holds its lock bytes

	leafPage, interiorPage = 0x0a, 0x02

	// A cell holds a payload of up to maxLocal bytes itself, and at least minLocal of a longer one.
	maxLocal    = (pageSize-12)*64/255 - 23
	minLocal    = (pageSize-12)*32/255 - 23
	perOverflow = pageSize - 4
)

// appendVarint appends SQLite's big-endian varint.
func appendVarint(buffer []byte, x int) []byte {
	for shift := (bits.Len(uint(x)) - 1) / 7 * 7; shift > 0; shift -= 7 {
		buffer = append(buffer, byte(x>>shift)|0x80)
	}
	return append(buffer, byte(x)&0x7f)
}

// pager appends pages to a database. Its writer keeps the first error.
type pager struct {
	file  *output
	out   *bufio.Writer
	count uint32
}

// newPager starts a file with the image of a database.
func newPager(file *output, image []byte) (*pager, error) {
	_, err := file.Write(image)
	return &pager{file, bufio.NewWriterSize(file, 1<<20), uint32(len(image) / pageSize)}, err
}

// after returns the number of the page that will follow the given one.
func after(number uint32) uint32 {
	if number+1 == lockPage {
		return lockPage + 1
	}
	return number + 1
}

func (p *pager) append(page []byte) (number uint32, err error) {
	if p.count = after(p.count); p.count == lockPage+1 {
		p.out.Write(make([]byte, pageSize))
	}
	_, err = p.out.Write(page)
	return p.count, err
}

// overflow stores the end of a long payload in a chain of pages, and returns the first.
func (p *pager) overflow(rest []byte) (first uint32, err error) {
	first = after(p.count)
	for len(rest) > 0 && err == nil {
		page := make([]byte, pageSize)
		if rest = rest[copy(page[4:], rest):]; len(rest) > 0 {
			binary.BigEndian.PutUint32(page, after(after(p.count)))
		}
		_, err = p.append(page)
	}
	return first, err
}

// node is a page being filled. Its cell pointers grow from the front and its cells from the back.
type node struct {
	page           [pageSize]byte
	header         int // its size: 8 in a leaf, 12 above
	count          int
	top, beforeTop int // where its last cell starts, and the one before that
}

func (n *node) fits(size int) bool { return n.header+2*(n.count+1)+size <= n.top }

// add appends a cell, which in an interior page starts with its left child.
func (n *node) add(child uint32, cell []byte) {
	n.beforeTop, n.top = n.top, n.top-len(cell)
	copy(n.page[n.top:], cell)
	if child != 0 {
		n.top -= 4
		binary.BigEndian.PutUint32(n.page[n.top:], child)
	}
	binary.BigEndian.PutUint16(n.page[n.header+2*n.count:], uint16(n.top))
	n.count++
}

// pop undoes the last add.
func (n *node) pop() (child uint32, cell []byte) {
	cell = append(cell, n.page[n.top:n.beforeTop]...)
	n.top, n.count = n.beforeTop, n.count-1
	if n.header == 8 {
		return 0, cell
	}
	return binary.BigEndian.Uint32(cell), cell[4:]
}

// seal completes the page, which stays valid until the next add, and empties the node.
func (n *node) seal(rightChild uint32) []byte {
	clear(n.page[n.header+2*n.count : n.top])
	n.page[0] = leafPage
	binary.BigEndian.PutUint16(n.page[3:], uint16(n.count))
	binary.BigEndian.PutUint16(n.page[5:], uint16(n.top))
	if rightChild != 0 {
		n.page[0] = interiorPage
		binary.BigEndian.PutUint32(n.page[8:], rightChild)
	}
	n.count, n.top = 0, pageSize
	return n.page[:]
}

// tree builds a b-tree from the bottom, out of records in rising order.
type tree struct {
	pages  *pager
	root   uint32
	levels []*node // the open page of each, from the leaves up
	cell   []byte
}

func newTree(pages *pager, root uint32) *tree {
	return &tree{pages: pages, root: root, levels: []*node{{header: 8, top: pageSize}}}
}

func (t *tree) add(record []byte) error {
	t.cell = appendVarint(t.cell[:0], len(record))
	if len(record) <= maxLocal {
		t.cell = append(t.cell, record...)
		return t.insert(0, 0, t.cell)
	}
	local := minLocal + (len(record)-minLocal)%perOverflow
	if local > maxLocal {
		local = minLocal
	}
	first, err := t.pages.overflow(record[local:])
	t.cell = binary.BigEndian.AppendUint32(append(t.cell, record[:local]...), first)
	return cmp.Or(err, t.insert(0, 0, t.cell))
}

// insert adds a cell to a level. A full page hands its last cell up, to divide it from the next.
func (t *tree) insert(level int, child uint32, cell []byte) error {
	if level == len(t.levels) {
		t.levels = append(t.levels, &node{header: 12, top: pageSize})
	}
	n := t.levels[level]
	if !n.fits(4 + len(cell)) {
		rightChild, divider := n.pop()
		number, err := t.pages.append(n.seal(rightChild))
		if err := cmp.Or(err, t.insert(level+1, number, divider)); err != nil {
			return err
		}
	}
	n.add(child, cell)
	return nil
}

// finish writes the open pages, the top one over the empty root, and the header's count of pages.
func (t *tree) finish() (err error) {
	const pageCountOffset = 28
	var rightChild uint32
	top := len(t.levels) - 1
	for _, n := range t.levels[:top] {
		if rightChild, err = t.pages.append(n.seal(rightChild)); err != nil {
			return err
		}
	}
	if _, err := t.pages.file.WriteAt(t.levels[top].seal(rightChild), int64(t.root-1)*pageSize); err != nil {
		return err
	}
	return cmp.Or(t.pages.out.Flush(), binary.Write(io.NewOffsetWriter(t.pages.file, pageCountOffset), binary.BigEndian, t.pages.count))
}
