package matfile

import (
	"bytes"
	"errors"
	"fmt"
)

// foreignFormats are recognised only to say how to convert them.
var foreignFormats = []struct {
	offset         int
	magic, message string
}{
	{0, "MATLAB 7.3", fromMAT73},
	{512, "\x89HDF\r\n", fromMAT73},
	{0, "\x89HDF\r\n", fromHDF5},
	{0, "ARROW1\x00", fromFeather},
	{0, "\xd0\xcf\x11\xe0", "an old (xls) or encrypted Excel workbook is not supported; " +
		"save it as .xlsx, or " + fromExcel},
	{0, "\xfd7zXZ\x00", "xz is not supported; unpack it into standard input: xz -dc FILE | truedigits COMMAND -"},
	{0, "\x28\xb5\x2f\xfd", "zstd is not supported; " +
		"unpack it into standard input: zstd -dc FILE | truedigits COMMAND -"},
	{0, "\x1f\x8b", "it is compressed twice; unpack it once with: gunzip FILE"},
	{257, "ustar\x00", fromTar},
	{257, "ustar  \x00", fromTar},
	{0, "X\n\x00\x00\x00", fromR},
	{0, "RDX3\n", fromR},
	{0, "RDX2\n", fromR},
	{0, "Octave-1-", fromOctave},
	{0, "\x80\x02", fromPickle},
	{0, "\x80\x03", fromPickle},
	{0, "\x80\x04", fromPickle},
	{0, "\x80\x05", fromPickle},
	{0, "version https://git-lfs", "it is a Git LFS pointer, not the data; fetch that with: git lfs pull"},
}

const fromTar = "it is a tar archive; unpack it with: tar xf FILE, and name the matrix file in it"

// binaryFormat returns the binary format that begins with head, or "" if it may be text.
func binaryFormat(head []byte) (string, error) {
	switch {
	case bytes.HasPrefix(head, []byte(npyMagic)):
		return "npy", nil
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x05\x06")):
		return "npz", nil
	case bytes.HasPrefix(head, []byte(parquetMagic+"\x15")):
		return "parquet", nil
	case isSafetensors(head):
		return "safetensors", nil
	case isMAT(head):
		return "mat", nil
	case isIDX(head):
		return "idx", nil
	}
	for _, f := range foreignFormats {
		if len(head) > f.offset && bytes.HasPrefix(head[f.offset:], []byte(f.magic)) {
			return "", errors.New(f.message)
		}
	}
	return "", nil
}

func notFormat(name string) error {
	return fmt.Errorf("it does not begin as %s does; leave out --input-format to have the format detected", name)
}
