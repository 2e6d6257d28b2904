<GDALMetadata><Item name="a" domain="b">&amp;lt;</Item><Item name="T" sample="0" role="rat"><c/></Item><d/></GDALMetadata>
