package matfile

// The Parquet library takes the memory that a footer or a page declares, before it reads what is there.
// So each is first passed over without being kept, which fails where it declares more than it holds.

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// checkFooter passes over the footer, which its length and the magic number follow.
func checkFooter(file *io.SectionReader) error {
	var tail [8]byte
	end := file.Size() - int64(len(tail))
	n, _ := file.ReadAt(tail[:], end)
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if n < len(tail) || string(tail[4:]) != parquetMagic || length > end {
		return errors.New("it has no valid footer, so it may be truncated")
	}
	_, err := decodeThrift(io.NewSectionReader(file, end-length, length), &struct{}{})
	return err
}

// decodeThrift fills the fields that a struct has, skips the others, and returns the bytes that it took.
// The library's own count leaves out the strings that it skips.
func decodeThrift(in *io.SectionReader, fields any) (int64, error) {
	buffered := bufio.NewReader(in)
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffered)).Decode(fields); err != nil {
		return 0, err
	}
	read, err := in.Seek(0, io.SeekCurrent)
	return read - int64(buffered.Buffered()), err
}

// pageSizes is the part of a page's header that memory is taken by.
type pageSizes struct {
	Unpacked   int32      `thrift:"2"`
	Packed     int32      `thrift:"3"`
	Data       pageValues `thrift:"5"`
	Dictionary pageValues `thrift:"7"`
	DataV2     struct {
		Count int32 `thrift:"1"`
		// The levels come first, and are never packed.
		Definitions int32 `thrift:"5"`
		Repetitions int32 `thrift:"6"`
		IsPacked    *bool `thrift:"7"`
	} `thrift:"8"`
}

type pageValues struct {
	Count int32 `thrift:"1"`
}

// checkSize refuses what the pages of the columns in use declare, before any is unpacked.
func (p *parquetReader) checkSize() error {
	count, err := p.Limits.checkShape(p.grid.rows, p.grid.cols)
	if err != nil {
		return err
	}
	fields := p.file.Root().Columns()
	rows, unpacked := 0.0, 0.0
	for _, group := range p.file.Metadata().RowGroups {
		rows += float64(group.NumRows)
		for _, j := range p.grid.stored {
			size, err := p.unpackedSize(&group.Columns[fields[j].Index()].MetaData)
			if err != nil {
				return damaged("Parquet file", err)
			}
			unpacked += size
		}
	}
	if rows != float64(p.grid.rows) {
		return damaged("Parquet file", errors.New("its row groups do not add up"))
	}
	const bytesPerEntry = 16 // more than a number takes, however well it packs
	return p.Limits.checkUnpacked(p.file.Size(), unpacked-bytesPerEntry*float64(count))
}

// unpackedSize adds up the pages of a column in one row group. Each value of a dictionary takes a byte at least.
func (p *parquetReader) unpackedSize(chunk *format.ColumnMetaData) (unpacked float64, err error) {
	at := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		at = chunk.DictionaryPageOffset
	}
	if at < 0 || chunk.TotalCompressedSize > p.file.Size()-at {
		return 0, errors.New("a column lies outside it")
	}
	for end := at + chunk.TotalCompressedSize; at < end && p.ctx.Err() == nil; {
		var page pageSizes
		length, err := decodeThrift(io.NewSectionReader(p.file, at, end-at), &page)
		if err != nil {
			return 0, err
		}
		at += length + int64(page.Packed)
		values := int(max(page.Data.Count, page.DataV2.Count))
		if min(page.Packed, page.Unpacked) < 0 || at > end || values > p.grid.rows ||
			page.Dictionary.Count > page.Unpacked || chunk.Codec == format.Snappy && p.snappySize(page, at) > uint64(page.Unpacked) {
			return 0, errors.New("a page declares more than it can hold")
		}
		unpacked += float64(page.Unpacked)
	}
	return unpacked, p.ctx.Err()
}

// snappySize returns the size that Snappy itself declares, and takes memory by, for the page that ends there.
func (p *parquetReader) snappySize(page pageSizes, end int64) uint64 {
	v2 := page.DataV2
	if v2.IsPacked != nil && !*v2.IsPacked {
		return 0
	}
	length := int64(page.Packed) - int64(v2.Definitions) - int64(v2.Repetitions)
	size, _ := binary.ReadUvarint(bufio.NewReader(io.NewSectionReader(p.file, end-length, length)))
	return size
}
