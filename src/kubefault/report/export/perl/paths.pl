# The part of JSONPath that names fields. Where there is no value, a path leads to `omitted` if the
# parent is there, and to `absent` if it is not.

sub parse_path {
    local $_ = shift =~ s/\A\s+|\s+\z//gr =~ s/\A\{(.*)\}\z/$1/sr =~ s/\A\$//r =~ s/\A(?![.[])/./r;
    my @path;
    until (/\G\z/gc) {
        if (/\G\.((?:\\.|[^.\[\]\\\s{}*])+)/gc || /\G\[(?|'(.*?)'|"(.*?)")\]/gc) {
            push @path, {key => "$1" =~ s/\\(.)/$1/gr};
        } elsif (/\G\[(-?\d+)\]/gc) {
            push @path, {index => $1};
        } elsif (/\G(?:\[\*\]|\.\*)/gc) {
            push @path, {subject => []};
        } elsif (/\G\[\?\(\s*@(\.[^\s=!<>)]+)\s*(?:([=!<>]=|[<>])\s*(?|"([^"]*)"|'([^']*)'|([\w.-]+))\s*)?\)\]/gc) {
            my ($subject, %filter) = ($1, operator => $2, operand => $3);
            push @path, {%filter, subject => parse_path($subject)};
        } else {
            die "cannot read the path $_\n";
        }
    }
    return \@path;
}

sub is_missing {
    return scalar(ref($_[0]) =~ /omitted|absent/);
}

sub places {
    my ($path, @values) = @_;
    for my $segment (@$path) {
        @values = map { children($segment, $_) } @values;
    }
    return @values;
}

sub values_at {
    return grep { !is_missing($_) } places(parse_path($_[0]), $_[1]);
}

sub children {
    my ($segment, $value) = @_;
    my @found;
    if (defined $segment->{key}) {
        @found = $value->{$segment->{key}} // typed('omitted') if ref $value eq 'HASH';
    } elsif (defined $segment->{index}) {
        @found = $value->[$segment->{index}] // () if ref $value eq 'ARRAY';
    } elsif (ref($value) =~ /HASH|ARRAY/) {
        @found = grep { admits($segment, $_) } ref $value eq 'HASH' ? values %$value : @$value;
    }
    return @found ? @found : typed('absent');
}

sub admits {
    my ($filter, $element) = @_;
    my ($operator, $operand) = @$filter{qw(operator operand)};
    my ($value) = places($filter->{subject}, $element);
    if (ref $value eq 'omitted' && $operator) {
        $value = $operand =~ /\A(true|false)\z/ ? typed('boolean', 'false')
            : $operand =~ /\A-?\d+\z/ ? typed('number', 0) : '';
    }
    return !is_missing($value) if is_missing($value) || !$operator;
    return equal($value, $operand) if $operator eq '==';
    return !equal($value, $operand) if $operator eq '!=';
    my ($left, $right) = map { quantity($_) } spelling($value), $operand;
    my $order = defined $left && defined $right ? $left <=> $right : spelling($value) cmp $operand;
    return index($operator, qw(= > <)[$order]) >= 0;
}
