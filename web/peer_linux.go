package web

import (
	"bufio"
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"os"
	"strconv"
	"strings"
)

// socketUser finds the user who holds the TCP socket on this machine with the given two ends.
func socketUser(local, remote netip.AddrPort) (uid int, found bool) {
	// A socket of either family can have IPv4 addresses.
	for _, table := range []string{"/proc/self/net/tcp", "/proc/self/net/tcp6"} {
		uid, found = findSocket(table, local, remote)
		if found {
			return uid, !isUnmapped(uid)
		}
	}
	return 0, false
}

// findSocket reads a table as proc_net(5) describes it.
func findSocket(table string, local, remote netip.AddrPort) (uid int, found bool) {
	const localField, remoteField, uidField, inodeField = 1, 2, 7, 9
	file, err := os.Open(table)
	if err != nil {
		return 0, false
	}
	defer file.Close()
	for lines := bufio.NewScanner(file); lines.Scan(); {
		fields := strings.Fields(lines.Text())
		// A socket that was closed has no inode, and is listed as root's.
		if len(fields) <= inodeField || fields[inodeField] == "0" {
			continue
		}
		if parseEnd(fields[localField]) == local && parseEnd(fields[remoteField]) == remote {
			uid, err := strconv.Atoi(fields[uidField])
			return uid, err == nil
		}
	}
	return 0, false
}

// parseEnd reads an address such as 0100007F:1F90, whose 32-bit words are in the machine's byte order.
func parseEnd(text string) netip.AddrPort {
	host, port, _ := strings.Cut(text, ":")
	bytes, _ := hex.DecodeString(host)
	for word := bytes; len(word) >= 4; word = word[4:] {
		binary.NativeEndian.PutUint32(word, binary.BigEndian.Uint32(word))
	}
	ip, _ := netip.AddrFromSlice(bytes)
	number, _ := strconv.ParseUint(port, 16, 16)
	return netip.AddrPortFrom(ip.Unmap(), uint16(number))
}

// isUnmapped reports whether uid may stand for any user from outside this process's user namespace.
func isUnmapped(uid int) bool {
	overflow, _ := os.ReadFile("/proc/sys/kernel/overflowuid")
	if strings.TrimSpace(string(overflow)) != strconv.Itoa(uid) {
		return false
	}
	mapped, _ := os.ReadFile("/proc/self/uid_map")
	return !strings.HasSuffix(string(mapped), " 4294967295\n")
}
