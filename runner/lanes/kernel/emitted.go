package kernel

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"tracker/runner/lanes/compiler"
	"tracker/runner/lanes/program"
)

// Emitted is a kernel that was compiled at run time. Its memory is freed when nothing refers to it.
type Emitted struct {
	Together int // the lanes that it holds in registers at once
	Spill    int // the float64s that it needs at Arguments.Spill
	entry    uintptr
}

// Run calls the kernel.
func (e *Emitted) Run(arguments *compiler.Arguments) {
	call(arguments, e.entry)
	runtime.KeepAlive(e)
}

type cacheKey struct {
	lanes, width int
	task         compiler.Task // or −1, for a loop
	spelling     string
}

var cache struct {
	sync.Mutex
	kernels map[cacheKey]func() *Emitted
}

// mostCached is far more than a grid needs. A cache that reaches it starts afresh.
const mostCached = 2048

// Emit returns the kernel of a task for a program without slow ops, or nil if the system refuses to run it.
// Any goroutine may call it.
func Emit(t compiler.Target, task compiler.Task, p *program.Program) *Emitted {
	key := cacheKey{t.Lanes, t.Width, task, p.String()}
	return emit(key, func() *compiler.Compiled { return task.Kernel(p).Compile(t) })
}

// EmitLoop is Emit for a loop.
func EmitLoop(t compiler.Target, l compiler.Loop) *Emitted {
	key := cacheKey{t.Lanes, t.Width, -1, fmt.Sprint(l)}
	return emit(key, func() *compiler.Compiled { return l.Compile(t) })
}

func emit(key cacheKey, compile func() *compiler.Compiled) *Emitted {
	cache.Lock()
	get := cache.kernels[key]
	if get == nil {
		if len(cache.kernels)%mostCached == 0 {
			cache.kernels = map[cacheKey]func() *Emitted{}
		}
		get = sync.OnceValue(func() *Emitted { return load(compile()) })
		cache.kernels[key] = get
	}
	cache.Unlock()
	return get()
}

func load(compiled *compiler.Compiled) *Emitted {
	if compiled == nil {
		return nil
	}
	pages, err := mapExecutable(compiled.Code)
	if err != nil {
		return nil
	}
	e := &Emitted{Together: compiled.Together, Spill: compiled.Spill, entry: uintptr(unsafe.Pointer(&pages[0]))}
	runtime.AddCleanup(e, unmap, pages)
	return e
}
