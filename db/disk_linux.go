package db

import "golang.org/x/sys/unix"

func isNetwork(stat *unix.Statfs_t) bool {
	const lustre, gpfs, beegfs, panfs, gfs2, weka = 0x0bd00bd0, 0x47504653, 0x19830326, 0xaad7aaea, 0x01161970, 0x18031977
	switch uint32(stat.Type) {
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC,
		unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC, unix.CEPH_SUPER_MAGIC, unix.CODA_SUPER_MAGIC,
		unix.OCFS2_SUPER_MAGIC, unix.V9FS_MAGIC, lustre, gpfs, beegfs, panfs, gfs2, weka,
		unix.FUSE_SUPER_MAGIC: // sshfs, GlusterFS and a virtual machine's shared folders among others
		return true
	}
	return false
}
