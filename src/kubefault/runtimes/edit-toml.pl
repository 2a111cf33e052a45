# set|missing|missing-anywhere CHANGES <TOML
# Perl is the only language beside shell that every node has. This reads TOML as containerd writes it.
use strict;
use warnings;

my ($mode, $changes) = @ARGV;

sub canonical {
    my ($name) = @_;
    $name =~ tr/'/"/;
    $name =~ s/"([\w-]+)"/$1/g;
    return $name;
}

my @tables = ({name => '', header => '', entries => []});
my $open_brackets = 0;
while (my $line = <STDIN>) {
    $line .= "\n" if $line !~ /\n\z/;
    if ($open_brackets) {
        $tables[-1]{entries}[-1]{text} .= $line;
    } elsif ($line =~ /^\s*\[\[?\s*(.+?)\s*\]\]?\s*(#.*)?$/) {
        push @tables, {name => canonical($1), header => $line, entries => []};
    } else {
        my ($key) = $line =~ /^\s*("[^"]*"|'[^']*'|[\w-]+)\s*=/;
        push @{$tables[-1]{entries}}, {key => canonical($key // ''), text => $line};
    }
    (my $bare = $line) =~ s/"(?:\\.|[^"\\])*"|'[^']*'|#.*//g;
    $open_brackets += ($bare =~ tr/[//) - ($bare =~ tr/]//);
}

open my $lines, '<', $changes or die "$changes: $!\n";
while (<$lines>) {
    chomp;
    my ($name, $key, $value) = split /\t/, $_, 3;
    my $path = $name eq '' ? $key : "$name.$key";
    my ($table) = grep { $_->{name} eq $name } @tables;
    if ($mode eq 'set') {
        push @tables, $table = {name => $name, header => "\n[$name]\n", entries => []} if !$table;
        $table->{entries} = [{key => $key, text => "$key = $value\n"}, grep { $_->{key} ne $key } @{$table->{entries}}];
        # An array of tables is replaced whole.
        @tables = grep { $_->{name} !~ /^\Q$path\E(\.|$)/ } @tables;
    } else {
        my @places = $mode eq 'missing' ? grep { $_ } $table : @tables;
        next if grep { $_->{key} eq $key } map { @{$_->{entries}} } @places;
        print "$path\n" if !grep { $_->{name} =~ /(^|\.)\Q$key\E$/ } @tables;
    }
}
print $_->{header}, map { $_->{text} } @{$_->{entries}} for $mode eq 'set' ? @tables : ();
