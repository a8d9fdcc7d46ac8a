package matfile

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
)

func openZip(file *io.SectionReader) (*zip.Reader, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, damaged(".npz, .xlsx or zip archive",
			errors.New("it has no valid directory, so it may be truncated"))
	}
	return archive, nil
}

// zipFormat tells an Excel workbook from an .npz file.
func (r *reader) zipFormat() (string, error) {
	file, err := r.src.randomAccess(r.Limits)
	if err != nil {
		return "", err
	}
	if archive, err := openZip(file); err == nil && isWorkbook(archive) {
		return "xlsx", nil
	}
	return "npz", nil
}

func (r *reader) npzMembers(file *io.SectionReader) ([]*member, error) {
	archive, err := openZip(file)
	if err != nil {
		return nil, err
	}
	var members []*member
	for _, f := range archive.File {
		if err := errors.Join(foreignZipMember(f.Name), r.ctx.Err()); err != nil {
			return nil, err
		}
		if name, ok := strings.CutSuffix(f.Name, ".npy"); ok {
			members = append(members, r.npzMember(printable(name), f, file.Size()))
			if last := members[len(members)-1]; last.load == nil {
				return nil, last.failure(last.unusable)
			}
		}
	}
	if members == nil && len(archive.File) > 0 {
		return nil, fmt.Errorf("this zip archive holds no .npy arrays; "+
			"unpack it with: unzip FILE, and name the file in it, such as %s", quote(archive.File[0].Name))
	}
	r.note("NumPy .npz")
	return r.joinSciPySparse(members)
}

// foreignZipMember recognises other formats that are zip archives.
func foreignZipMember(name string) error {
	switch {
	case name == "content.xml":
		return errors.New("an OpenDocument spreadsheet (ods) is not supported; save it as CSV, or " + fromExcel)
	case strings.HasSuffix(name, "/data.pkl"):
		return errors.New(fromPyTorch)
	}
	return nil
}

// npzMember reads the header of f. If that fails, the member has no load.
func (r *reader) npzMember(name string, f *zip.File, archiveSize int64) *member {
	open := func() (io.Reader, npyHeader, error) {
		data, err := f.Open() // holds nothing that needs closing
		if err != nil {
			return nil, npyHeader{}, damaged(".npz archive", err)
		}
		h, err := readNPYHeader(data)
		return data, h, err
	}
	_, h, err := open()
	if err != nil {
		return &member{name: name, unusable: err}
	}
	m := &member{name: name, shape: h.shape, stored: h.element.String(), unusable: r.npyUnusable(h),
		labels: h.holdsStrings()}
	m.load = func() (*grid, error) {
		data, _, err := open()
		if err != nil {
			return nil, err
		}
		size := int64(min(f.UncompressedSize64, math.MaxInt64))
		return r.readNPYData(h, payload{data, size - int64(h.bytes), size <= 2*archiveSize})
	}
	return m
}
