# Comparing what was seen with what the scenario says: by type and by value. A truth is 1, 0, or
# undefined where neither would be honest.

# The value of a number, or of a quantity such as 500m or 64Mi.
sub quantity {
    my ($digits, $power, $suffix) =
        $_[0] =~ /\A([+-]?(?:\d+\.?\d*|\.\d+))(?:[eE]([+-]?\d\d?))?([KMGTPE]i|[numkMGTPE])?\z/a
        or return undef;
    my $is_binary = ($suffix //= '.') =~ s/i//;
    $power += $is_binary ? 0 : 3 * (index('num.kMGTPE', $suffix) - 3);
    my $amount = $power ? "${digits}e$power" : $digits;
    return $amount * ($is_binary ? 1024**(1 + index 'KMGTPE', $suffix) : 1);
}

sub spelling {
    return ref $_[0] ? to_json($_[0]) : $_[0];
}

sub truth_word {
    return {true => 1, yes => 1, on => 1, false => 0, no => 0, off => 0}->{lc $_[0]};
}

sub equal {
    my ($value, $wanted) = @_;
    my ($seen, $meant, $amount) = (spelling($value), truth_word($wanted), quantity($wanted));
    return 1 if $seen eq $wanted;
    return defined $meant ? 0 + ($meant == truth_word($seen)) : undef if ref $value eq 'boolean';
    return defined $amount ? 0 + ($amount == quantity($seen)) : undef if ref $value eq 'number';
    if (ref $value) {
        utf8::encode($wanted);
        my $whole = eval { from_json($wanted) };
        return ref $whole eq ref $value ? 0 + (to_json($whole) eq $seen) : undef;
    }
    if (defined truth_word($seen)) {
        return 0 if truth_word($seen) != ($meant // -1);
        return $seen =~ /\A(true|false)\z/i ? 1 : undef;
    }
    return lc $seen eq lc $wanted ? undef : 0 if !defined quantity($seen);
    return undef if !defined $amount && $wanted =~ /\A[\d.]+ ?[kmgt]i?b?\z/i;
    return 0 if !defined $amount || $amount != quantity($seen);
    # The versions 1.30 and 1.3 differ, and so may the modes 0755 and 755.
    return 2 == grep(/\A\d+\.\d+\z/, $seen, $wanted) || grep(/\A0\d/, $seen, $wanted) ? undef : 1;
}

sub has_comparison {
    return scalar grep { defined $asked{$_} } qw(is matches at_least at_most);
}

sub compare {
    my ($value) = @_;
    if (defined $asked{matches}) {
        return 0 if !found($asked{matches}, spelling($value));
        # An anchor may be meant for the whole text, or for any line.
        return undef if !found("(?-m)$asked{matches}", spelling($value));
    }
    if (defined $asked{is}) {
        my $is_equal = equal($value, $asked{is});
        return $is_equal if !$is_equal;
    }
    return 1 if !defined $asked{at_least} && !defined $asked{at_most};
    my $amount = quantity(spelling($value)) // return undef;
    return 0 + ($amount >= ($asked{at_least} // $amount) && $amount <= ($asked{at_most} // $amount));
}

sub found {
    my ($pattern, @texts) = @_;
    # The escapes that mean something else to Python.
    my %own = (Z => '\z', v => '\x0b');
    $pattern =~ s{\\(?|u(\w{4})()|U(\w{8})()|()(.))}{$1 ne '' ? "\\x{$1}" : $own{$2} // $&}gse;
    @texts = with_the_labs_names(@texts) if $pattern =~ /node[1-9\\\[(.]/;
    return scalar grep { /(?:)$pattern/mu } @texts;
}

# A pattern can name a node in ways that no search finds, such as `node[12]`, so the text is changed.
sub with_the_labs_names {
    my %in_the_lab = map { /\ANODE(\d+)_NAME\z/ ? ($ENV{$_} => "node$1") : () } keys %ENV;
    my $names = join '|', map { quotemeta } sort { length $b <=> length $a } keys %in_the_lab;
    return map { s/\b($names)\b/$in_the_lab{$1}/gr } @_;
}

# One truth for many: all are needed, unless one is enough.
sub decisive {
    my ($one_is_enough, @truths) = @_;
    return $one_is_enough if grep { defined && $_ == $one_is_enough } @truths;
    return grep({ !defined } @truths) ? undef : 1 - $one_is_enough;
}
