# What a script's exit status and output say. question.sh reports its failures on stderr.

sub script_answer {
    my ($output, $errors) = map { text_of("$asked{files}.$_") =~ s/\A\s+|\s+\z//gr } qw(out err);
    my $is_suspect = $errors =~ s/kubefault: suspect: .+//g;
    my $complains = $errors =~ /\S/;
    return $UNREADABLE if $asked{exit} > 1 || $errors =~ /kubefault: broken: ./;
    # `grep` and `pgrep` fail in silence when they find nothing. What cannot do its work says so.
    return $UNREADABLE if $is_suspect && $complains;
    return answer($asked{exit} == 0) if !has_comparison();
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
