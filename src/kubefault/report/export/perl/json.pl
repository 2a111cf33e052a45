# JSON. A stock node has no module for it. Numbers and booleans are blessed, so that they keep
# their type and their spelling.

sub typed {
    my ($type, $text) = @_;
    return bless \$text, $type;
}

sub from_json {
    local $_ = shift;
    my $value = next_value();
    /\G\s*\z/gc or die "not JSON\n";
    return $value;
}

sub next_value {
    /\G[\s,:]*/gc;
    return next_string() if /\G"/gc;
    return typed('number', $1) if /\G(-?\d[\d.eE+-]*)/gc;
    return typed('boolean', $1) if /\G(true|false)/gc;
    return undef if /\Gnull/gc;
    /\G([[{])/gc or die "not JSON\n";
    my ($is_list, @parts) = $1 eq '[';
    push @parts, next_value() until /\G\s*[]}]/gc;
    return $is_list ? \@parts : {@parts};
}

sub next_string {
    my %escaped = (b => "\b", f => "\f", n => "\n", r => "\r", t => "\t");
    my $text = '';
    until (/\G"/gc) {
        if (/\G([^"\\]+)/gc) { utf8::decode(my $run = $1); $text .= $run }
        elsif (/\G\\u(\w{4})/gc) { $text .= chr hex $1 }
        elsif (/\G\\(.)/gc) { $text .= $escaped{$1} // $1 }
        else { die "not JSON\n" }
    }
    return $text;
}

# Compact, with sorted keys, and in ASCII.
sub to_json {
    my ($value) = @_;
    return 'null' if !defined $value;
    return '[' . join(',', map { to_json($_) } @$value) . ']' if ref $value eq 'ARRAY';
    if (ref $value eq 'HASH') {
        return '{' . join(',', map { to_json($_) . ':' . to_json($value->{$_}) } sort keys %$value) . '}';
    }
    return $$value if ref $value;
    my %short = ("\b" => 'b', "\f" => 'f', "\n" => 'n', "\r" => 'r', "\t" => 't', '"' => '"', '\\' => '\\');
    $value =~ s/(["\\]|[^ -~])/'\\' . ($short{$1} \/\/ sprintf 'u%04x', ord $1)/ge;
    return qq("$value");
}
