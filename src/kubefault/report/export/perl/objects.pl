# Whether the selected objects are as a condition says. Between two looks, a file keeps each
# object's truth and how far the log has been read.

sub are_so {
    my $file = "$ENV{HERE}/$asked{part}.json";
    my $state = -e $file ? from_json(read_file($file)) : {lines => 0, objects => {}};
    my ($objects, $before) = @$state{qw(objects answer)};
    my $lines_before_listing = () = log_lines();
    my %listed = map { $_->{metadata}{uid} => $_ } listing($asked{objects});

    my (@lines, @between, %is_newer) = log_lines();
    for my $number ($state->{lines} .. $#lines) {
        my ($news) = news_in($lines[$number]) or next;
        if ($news->{type} eq 'DISTURBED') {
            $_->{is_news} = 0 for values %$objects;
            next;
        }
        my $uid = $news->{object}{metadata}{uid};
        # A watch that lags must not bring back what a listing has shown to be gone.
        next if $objects->{$uid} && $objects->{$uid}{is_unlisted};
        take_version($objects, $news->{object}, $news->{type} eq 'DELETED') or next;
        $is_newer{$uid} = $number >= $lines_before_listing;
        push @between, answer(truth_of_all($objects));
    }
    add_to_log(map { $listed{$_} } grep { !$objects->{$_} } keys %listed);
    take_version($objects, $_, 0) for values %listed;
    @{$objects->{$_}}{qw(is_there is_unlisted)} = (0, 1) for grep { !$listed{$_} && !$is_newer{$_} } keys %$objects;

    my $now = answer(truth_of_all($objects));
    write_to('>', $file, to_json({lines => scalar @lines, objects => $objects, answer => $now}));
    # A state that came and went between two looks cannot be set beside other parts' states.
    for my $brief (grep { defined $before && $_ != $before && $_ != $now } @between) {
        return $asked{combined} ? $UNREADABLE : $brief;
    }
    return $now if !$asked{confirm} || $now != answer(!$asked{denied}) || !-e "$ENV{SEEN}/disturbed";
    for my $uid (grep { $objects->{$_}{is_there} } keys %$objects) {
        next if $objects->{$uid}{is_news} && $asked{confirm} ne 'always';
        return $UNCONFIRMED if !$listed{$uid} || !is_confirmed($listed{$uid});
    }
    return $now;
}

# False for a version that is no later than the one that is known.
sub take_version {
    my ($objects, $item, $is_deleted) = @_;
    my ($uid, $version) = @{$item->{metadata}}{qw(uid resourceVersion)};
    my $known = $objects->{$uid};
    return 0 if $known && $version <= $known->{version} && !$is_deleted;
    my $truth = truth_of_one($item);
    my $is_news = $known && ($known->{is_news} || answer($truth) != answer($known->{truth}));
    $objects->{$uid} = {version => $version, truth => $truth, is_there => !$is_deleted, is_news => $is_news};
    return 1;
}

sub truth_of_all {
    my @truths = map { $_->{truth} } grep { $_->{is_there} } values %{$_[0]};
    return @truths ? decisive($asked{denied} // 0, @truths) : 0 if !defined $asked{count};
    return grep({ !defined } @truths) ? undef : $asked{count} == grep { $_ } @truths;
}

sub truth_of_one {
    return main->can($asked{test})->($_[0]) if $asked{test};
    return 1 if !defined $asked{field};
    # That no object is like this denies it of every element, as a `not` does.
    my $one_is_enough = 0 + ($asked{denied} xor ($asked{count} // 1) == 0);
    return decisive($one_is_enough, map { truth_of_element($_) } places(parse_path($asked{field}), $_[0]));
}

# The API leaves out a number that is zero, and a boolean that is false.
sub truth_of_element {
    my ($value) = @_;
    return compare($value) if !is_missing($value);
    return 0 if ref $value eq 'absent' || !has_comparison();
    my %zeros = (number => typed('number', 0), boolean => typed('boolean', 'false'), text => '');
    return grep({ compare($_) } values %zeros) ? undef : 0 if !$asked{type};
    return 0 if $asked{type} eq 'other';
    return $asked{type} eq 'text' ? compare('') // 0 : compare($zeros{$asked{type}});
}
