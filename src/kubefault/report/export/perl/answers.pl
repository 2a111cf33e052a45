# What a script's exit status and output say. question.sh reports its failures on stderr.

sub script_answer {
    my ($output, $errors) = map { text_of("$asked{files}.$_") =~ s/\A\s+|\s+\z//gr } qw(out err);
    my $is_suspect = $errors =~ s/kubefault: suspect: .+//g;
    my $is_negated = $errors =~ s/kubefault: negated: .+//g;
    my $complains = $errors =~ /\S/;
    return $UNREADABLE if $asked{exit} > 1 || $errors =~ /kubefault: broken: ./;
    # `grep` and `pgrep` fail in silence when they find nothing. What cannot do its work says so.
    return $UNREADABLE if $is_suspect && $complains;
    my $told = what_it_told($output, $complains);
    # Such a failure may break a check, but must not make one hold.
    return $told if $told != answer($asked{denied} ? 0 : 1);
    return $UNREADABLE if ($is_negated || $asked{exit}) && is_unreached($errors);
    # `! cat FILE` is true of a file that cannot be read, whatever it holds.
    my @unexplained = grep { /\S/ && !/\(NotFound\)|not found\s*$|^No resources found|^Warning: / } split /\n/, $errors;
    return $is_negated && @unexplained ? $UNREADABLE : $told;
}

# kubectl and ctr exit 1 both for "it is not there" and for "I could not ask".
sub is_unreached {
    return $_[0] =~ /connection.*(refused|reset|timed out)|(unable to|failed to|not|n't) (connect|reach|resolve)/i
        || $_[0] =~ m{\bdial\b|deadline exceeded|i/o timeout|no route to host|unreachable|code = unavailable}i
        || $_[0] =~ m{error from server(?! \(notfound)|must be logged in|have a resource type|input/output error}i;
}

sub what_it_told {
    my ($output, $complains) = @_;
    return answer($asked{exit} == 0) if !has_comparison();
    # This `is` would pass if it were about the exit status.
    return $UNREADABLE
        if $output eq '' && ($asked{is} // '') eq ($asked{exit} ? 'false' : 'true') && !($asked{exit} && $complains);
    my $truth = compare($output);
    # As kubectl prints a number or a boolean that the API leaves out.
    return $UNREADABLE if $asked{exit} == 0 && $output eq '' && ($asked{is} // '') =~ /\A(0|false)\z/;
    return answer($truth) if $asked{exit} == 0;
    # `grep -c` prints 0 and exits 1, so what was printed decides.
    return $UNREADABLE if $output eq '' && $complains && $asked{denied};
    return answer($truth && !$complains ? 1 : 0) if $output eq '';
    return answer($truth && $complains ? undef : $truth);
}

sub has_lines {
    return answer(found($asked{pattern}, split /\n/, text_of($asked{file})) >= $asked{times});
}

# systemd may log both "Starting" and "Started" for one run of a unit.
sub has_starts {
    my %began;
    for (split /\n/, read_file($asked{file})) {
        my ($run) = /"INVOCATION_ID" *: *"(\w+)"/ or next;
        ($began{$run}) = /"__REALTIME_TIMESTAMP" *: *"(\d+)"/ if !$began{$run};
    }
    return answer($asked{times} <= grep { $_ / 1e6 >= $asked{since} } values %began);
}

# Of a probe that has found something.
sub probe_answer {
    return $UNREADABLE if -s $asked{file} > 64 * 1024;
    return answer(compare(text_of($asked{file}) =~ s/\A\s+|\s+\z//gr));
}
